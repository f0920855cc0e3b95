package dev.boundpermit.decider.internal.policy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.decider.DeciderFixture;
import dev.boundpermit.decider.PolicyCheck;
import dev.boundpermit.decider.PolicySet;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PolicyFileTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      tier: 2 | tier: 4 | line 3, policies[0].tier: expected a whole number from 0 to 3
      tier: 2 | tier: 02 | line 3, policies[0].tier: "02" is not a plain decimal
      compensating_command: undo | costs: 1 | line 5, policies[0].costs: unknown setting "costs"
      compensating_command: undo | compensating_command: null | line 3, policies[0].tier: at tiers 1 and 2
      cost_param: amount | cost_param: sum | line 6, policies[0].cost_param: "sum" must be under bounds.required
      eur_day: 100.00 | eur_day: .inf | line 7, policies[0].caps.eur_day
      eur_day: 100.00 | eur_day: -1 | line 7, policies[0].caps.eur_day: expected an amount of 0 or more
      eur_day: 100.00 | eur_month: 1 | line 7, policies[0].caps: "eur_month" is given twice
      min: -5 | min: 91 | line 9, policies[0].bounds.numeric.amount: min is above max
      '# more' | requires_step_up: true | line 10, policies[0].requires_step_up: this is not enforced
      '# more' | requires_external_authorization: yes | line 10, policies[0].requires_external_authorization: this is not
      '# more' | currentness: status-checked | line 10, policies[0].currentness: it is about a permit
      '# more' | dry_run_until: 2030-01-01 | line 10, policies[0].dry_run_until: expected a time with its zone
      '# more' | 'param_effects: [{param: a, add_effects: [money]}]' | line 10, policies[0].param_effects[0]: give either
      '# more' | 'param_effects: [{param: a, add_effects: [money], url: {cidrs: [10.0.0.0/33]}}]' | line 10, policies[0].param_effects[0].url.cidrs[0]
      '# more' | 'a: [' | line 11: not valid YAML
      '# more' | 'present_bound: !!binary AA==' | line 10, policies[0].present_bound: YAML's tags
      action_type: undo | action_type: pay | line 11, policies[1]: there is already a policy for "pay"
      action_type: undo | 'action_type: "effect:money"' | line 11, policies[1]: an action type may not start
      eur_day: 100.00 | eur_day:100 | line 7, policies[0].caps."eur_day:100": put a space after the colon
      eur_day: 100.00 | eur_day: 1,000 | line 7, policies[0].caps.000: a comma ends the value before it
      eur_day: 100.00 | eur_day: 99,50 | line 7, policies[0].caps.50: a comma ends the value before it
      eur_day: 100.00 | 'eur_day: ' | line 7, policies[0].caps.eur_day: it has no value
      eur_day: 100.00 | eur_day | line 7, policies[0].caps.eur_day: it has no value
      eur_day: 100.00 | 'eur_day: "1,000"' | line 7, policies[0].caps.eur_day: expected an amount such as 500.00; write a number with no comma
      max: 90 | max:90 | line 9, policies[0].bounds.numeric.amount."max:90": put a space
      min_tier: 1 | min_tier:3 | line 13, effects.money."min_tier:3": put a space
      'caps: {' | 'caps: #{' | line 7, policies[0].caps: it has no value
      effects: [money] | effects: [money, mony] | line 8, policies[0].effects: the effect "mony" is not declared
      '# more' | 'param_effects: [{param: a, pattern: b, add_effects: [c]}]' | line 10, policies[0].param_effects: the effect "c" is not declared
      '# more' | 'param_effects: [{param: a, pattern: \u201cb\u201d, add_effects: [money]}]' | line 10, policies[0].param_effects[0].pattern: it starts with a curly quote
      '# more' | 'param_effects: [{param: a, pattern: "\\bb", add_effects: [money]}]' | line 10, policies[0].param_effects[0].pattern: the pattern has a backspace
      '# more' | 'param_effects: [{param: a, add_effects: [money], url: {hosts: [a.example], schemes: [https http]}}]' | line 10, policies[0].param_effects[0].url.schemes[0]: expected one scheme
      '# more' | 'param_effects: [{param: a, add_effects: [money], url: {hosts: ["a.example,b.example"]}}]' | line 10, policies[0].param_effects[0].url.hosts[0]: expected one host
      '# more' | 'param_effects: [{param: a, url: {hosts: [a.example]}}]' | line 10, policies[0].param_effects[0]: add_effects must name an effect
      '# more' | 'param_effects: [{param: "/lines[*]/sku", pattern: a, add_effects: [money]}]' | line 10, policies[0].param_effects[0].param: "/lines[*]/sku" does not point to one value
      '# more' | 'param_effects: [{param: to_*, pattern: a, add_effects: [money]}]' | line 10, policies[0].param_effects[0].param: "to_*" does not point to one value
      '# more' | 'param_effects: [{param: a, pattern: ext-.*\u200e, add_effects: [money]}]' | line 10, policies[0].param_effects[0].pattern: there is the character U+200E
      '# more' | 'param_effects: [{param: a, pattern: e\u00adxt-.*, add_effects: [money]}]' | line 10, policies[0].param_effects[0].pattern: there is the character U+00AD
      '{amount: {min' | '{amount.value: {min' | line 9, policies[0].bounds.numeric.amount.value: "amount.value" is ambiguous: write "/amount/value" for a nested value, or "/amount.value" for one
      '{amount: {min' | '{"lines[0].qty": {min' | line 9, policies[0].bounds.numeric."lines[0].qty": "lines[0].qty" is ambiguous: write "/lines/0/qty"
      '{amount: {min' | '{amount/value: {min' | line 9, policies[0].bounds.numeric."amount/value": "amount/value" is ambiguous: write "/amount/value"
      '{amount: {min' | '{/lines/*/qty: {min' | line 9, policies[0].bounds.numeric."/lines/*/qty": "/lines/*/qty" does not point to one value
      '{amount: {min' | '{amuont: {min' | line 9, policies[0].bounds.numeric: "amuont" looks like a slip for "amount"
      '{amount: {min' | '{amont: {min' | line 9, policies[0].bounds.numeric: "amont" looks like
      '{amount: {min' | '{AMOUNT: {min' | line 9, policies[0].bounds.numeric: "AMOUNT" looks like
      '{amount: {min' | '{/params/amount: {min' | line 9, policies[0].bounds.numeric: "/params/amount" looks like
      '# more' | 'param_effects: [{param: a, pattern: "ext-*", add_effects: [money]}]' | line 10, policies[0].param_effects[0].pattern: the pattern is a regular expression
      '# more' | 'param_effects: [{param: a, pattern: "ext-.*\u00a0", add_effects: [money]}]' | line 10, policies[0].param_effects[0].pattern: there is the character U+00A0
      min_tier: 1 | mintier: 1 | line 13, effects.money.mintier: unknown setting
      """)
  void aFaultNamesItsLine(String valid, String wrong, String message) {
    PolicyCheck check =
        PolicyCheck.of(
            DeciderFixture.POLICIES.replaceFirst(
                Pattern.quote(valid), Matcher.quoteReplacement(wrong)));
    assertThat(check.refusals()).singleElement().asString().startsWith(message);
    assertThat(check.policies()).isEmpty();
  }

  @Test
  void everyFaultIsListed() {
    assertThat(
            PolicyCheck.of(
                    DeciderFixture.POLICIES
                        .replace("dry_run: false", "dry_run: 7")
                        .replace("min_tier: 1", "min_tier: x"))
                .refusals())
        .hasSize(3);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      effects: [money] | '' | line 13, effects.money: no policy has this effect
      '{amount: {min' | '{fee: {min' | line 9, policies[0].bounds: "fee" is under neither
      dry_run: false | '' | line 2, policies[0]: dry_run is left out
      cost_param: amount | '' | line 7, policies[0].caps: there is no cost_param
      command: undo | command: other | line 5, policies[0].compensating_command: no policy declares it
      tier: 2 | tier: 0 | line 3, policies[0].tier: at tier 0
      'tier: 1, dry_run: false, compensating_command: undo, bounds: {' | 'tier: 0, bounds: {enum: {a: [b]}, ' | line 11, policies[1].tier: at tier 0
      """)
  void aWarningDoesNotRefuse(String usual, String odd, String message) {
    assertThat(PolicyCheck.of(DeciderFixture.POLICIES).warnings()).isEmpty();
    PolicyCheck check =
        PolicyCheck.of(DeciderFixture.POLICIES.replaceFirst(Pattern.quote(usual), odd));
    assertThat(check.warnings()).singleElement().asString().startsWith(message);
    assertThat(check.policies()).isPresent();
  }

  @Test
  void spellingIsNoPartOfAVersion() {
    String respelled =
        '\uFEFF'
            + DeciderFixture.POLICIES
                .replace("100.00", "\"100\"")
                .replace("150", "1_50.0")
                .replace("dry_run: false", "dry_run: no")
                .replace("\n", "\r\n\r\n");
    assertThat(PolicySet.parse(respelled))
        .isEqualTo(PolicySet.parse(DeciderFixture.POLICIES))
        .isNotEqualTo(PolicySet.parse(DeciderFixture.POLICIES.replace("100.00", "100.01")));
  }

  @Test
  void aSnapshotIsAPolicyFileForTheSameVersion() {
    PolicySet all =
        PolicySet.parse(
            DeciderFixture.with(
                        "dry_run_until: 2030-01-01 10:00:00 +01:00",
                        "present_bound: \"\\u00e9 \\U0001F600 \\\\ /\"",
                        "bound_permit_action_type: 'no'",
                        "currentness: status-checked",
                        "confirmed_by: ["
                            + SigningKey.generate().verificationKey().withKeyId("k").toJwk()
                            + ']',
                        "param_effects: [{param: a, pattern: '\\w+', add_effects: [b]}, {param: '<<', add_effects: [c], url: {hosts: [B\u00fccher.example., '[::1]'], cidrs: [10.1.2.3/8, '2001:db8::/32', 10.0.0.1], opaque: {builtin: false, extra: [x.example]}}}]")
                    .replace(
                        "numeric: {",
                        "enum: {none: []}, numeric: {free: {}, '<<': {max: 1}, /a.b/0/c~1: {}, ")
                + "  b: {}\n  c: {}\n");
    assertThat(PolicySet.parse(all.snapshot()).snapshot())
        .isEqualTo(all.snapshot())
        .contains(
            "xn--bcher-kva.example",
            "10.0.0.0/8",
            "2030-01-01T09:00:00Z",
            "\"free\":{}",
            "\"none\":[]");
  }

  @Test
  void aliasesAndMergesAreWrittenOut() {
    assertThat(
            PolicySet.parse(
                "effects: {x: {}}\npolicies:\n- &a {action_type: a, tier: 3, effects: &e [x]}\n- {<<: *a, action_type: b}\n- {action_type: c, tier: 3, effects: *e}"))
        .isEqualTo(
            PolicySet.parse(
                "effects: {x: {}}\npolicies: [{action_type: a, tier: 3, effects: [x]}, {action_type: b, tier: 3, effects: [x]}, {action_type: c, tier: 3, effects: [x]}]"));
  }

  @Test
  void aliasesThatExplodeOrLoopAreRefused() {
    String doubling =
        IntStream.range(1, 40)
            .mapToObj(i -> "a%d: &a%d [*a%d, *a%d]\n".formatted(i, i, i - 1, i - 1))
            .collect(Collectors.joining("", "a0: &a0 [x]\n", ""));
    for (String yaml : List.of(doubling, "policies: &a [*a]", "policies: [&a {<<: *a}]")) {
      assertThat(PolicyCheck.of(yaml).refusals())
          .singleElement()
          .asString()
          .contains("too large or too deep");
    }
  }

  @Test
  void onlyAnExplicitNullLeavesASettingOutAndNeverAGuard() {
    assertThat(PolicySet.parse(DeciderFixture.POLICIES.replace("100.00", "null")))
        .isEqualTo(PolicySet.parse(DeciderFixture.POLICIES.replace(" eur_day: 100.00,", "")));
    assertThat(
            PolicyCheck.of(DeciderFixture.with("bound_permit_action_type: a", "confirmed_by: null"))
                .refusals())
        .singleElement()
        .asString()
        .contains("confirmed_by: expected a list");
  }

  @Test
  void everyUnknownSettingIsListed() {
    String slips =
        DeciderFixture.with("colour: 1", "size: 2")
            .replace("daily_rate", "daily")
            .replace("eur_day", "usd_day")
            .replace("min: -5, max", "lo: -5, hi")
            .replace("min_tier: 1", "floor: 1, cap: 2");
    assertThat(PolicyCheck.of(slips).refusals())
        .map(refusal -> refusal.replaceAll(".*unknown setting \"(\\w+)\".*", "$1"))
        .containsExactlyInAnyOrder(
            "colour", "size", "daily", "usd_day", "lo", "hi", "floor", "cap");
  }

  @Test
  void aNoBreakSpaceIsNamedWhereverItTakesThePlaceOfASpace() {
    String file = DeciderFixture.POLICIES.replace("    # more\n", "");
    for (int i = file.indexOf(' '); i >= 0; i = file.indexOf(' ', i + 1)) {
      String slip = file.substring(0, i) + '\u00a0' + file.substring(i + 1);
      assertThat(PolicyCheck.of(slip).refusals())
          .as(slip)
          .anyMatch(refusal -> refusal.matches("line \\d+.*U\\+00A0, no-break space.*"));
    }
  }

  @Test
  void noMissingSpaceDropsARule() {
    String file = DeciderFixture.POLICIES;
    for (int i = file.indexOf(' '); i >= 0; i = file.indexOf(' ', i + 1)) {
      String slip = file.substring(0, i) + file.substring(i + 1);
      assertThat(PolicyCheck.of(slip).policies())
          .as(slip)
          .isIn(Optional.empty(), Optional.of(PolicySet.parse(file)));
    }
  }

  @Test
  void aRuleOnAParameterThatNoActionCanHaveIsRefused() {
    String strict =
        DeciderFixture.with(
                "param_effects: [{param: payee, pattern: 'ext-.*', add_effects: [money]}]")
            .replaceFirst("strict_params: false", "optional: [payee]");
    assertThat(PolicyCheck.of(strict).refusals()).isEmpty();
    assertThat(PolicyCheck.of(strict.replace("param: payee", "param: payeee")).refusals())
        .singleElement()
        .asString()
        .contains("line 10", "the bounds do not name \"payeee\"");
  }

  @Test
  void whatNodesCouldNotReadBackIsRefused() {
    assertThat(
            PolicyCheck.of(DeciderFixture.POLICIES.replace("money", "\u00e9".repeat(180)))
                .refusals())
        .singleElement()
        .asString()
        .contains("snapshot");
  }
}
