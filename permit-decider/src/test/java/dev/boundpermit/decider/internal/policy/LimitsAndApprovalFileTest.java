package dev.boundpermit.decider.internal.policy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.decider.PolicyCheck;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.decider.RefundFixture;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The manual's policy for refunds, as people save it and as they mistype it. */
class LimitsAndApprovalFileTest {
  private static final String EXAMPLE = RefundFixture.POLICIES;
  private static final String FIRST_CONDITION = "{cost_above: {USD: \"200.00\", JPY: \"30000\"}}";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      no_undo: a refund cannot be taken back | no_undo: true | line 5, policies[0].no_undo: expected the reason in words
      no_undo: a refund cannot be taken back | 'no_undo: " "' | line 5, policies[0].no_undo: expected the reason in words
      no_undo: a refund cannot be taken back | '' | line 3, policies[0].tier: at tiers 1 and 2
      callers: [support] | compensating_command: undo | line 5, policies[0].no_undo: the policy has a compensating_command too
      callers: [support] | callers: support | line 6, policies[0].callers: expected a list, such as [support]
      callers: [support] | callers: null | line 6, policies[0].callers: expected a list, such as [support]
      callers: [support] | 'callers:' | line 6, policies[0].callers: it has no value
      callers: [support] | callers: [] | line 6, policies[0].callers: expected at least one principal or group
      callers: [support] | callers: [support sales] | line 6, policies[0].callers[0]: the name of a principal or a group
      callers: [support] | caller: [support] | line 6, policies[0].caller: unknown setting
      callers: [support] | cost_param: customer | line 10, policies[0].cost: the policy has a cost_param too
      'cost: {at: /amount/value, currency_at: /amount/currency}' | cost: /amount/value | line 10, policies[0].cost: expected where the amount is
      'cost: {at: /amount/value, currency_at: /amount/currency}' | cost: null | line 10, policies[0].cost: expected where the amount is
      ', currency_at: /amount/currency' | '' | line 10, policies[0].cost: give either currency or currency_at
      'currency_at:' | 'currency: USD, currency_at:' | line 10, policies[0].cost: give either currency or currency_at
      'currency_at:' | 'currency:' | line 10, policies[0].cost.currency: this takes a code such as USD
      'currency_at: /amount/currency' | 'currency_at: USD' | line 10, policies[0].cost.currency_at: this names a parameter
      'currency_at: /amount/currency' | 'currency: usd' | line 10, policies[0].cost.currency: expected a currency's ISO 4217 code in capitals
      '{at: /amount/value, ' | '{' | line 10, policies[0].cost: the setting at is missing
      '{at: /amount/value' | '{at: /amount/valeu' | line 10, policies[0].cost: the bounds do not name "/amount/valeu"
      '{at: /amount/value' | '{at: amount.value' | line 10, policies[0].cost.at: "amount.value" is ambiguous
      'name: customer, ' | '' | line 13, policies[0].limits[1]: the setting name is missing
      name: customer | name: agent-day | line 13, policies[0].limits[1]: there is already a limit with the name
      per: [caller] | per: caller | line 12, policies[0].limits[0].per: expected a list, such as [caller]
      per: [caller] | per: null | line 12, policies[0].limits[0].per: expected a list
      per: [caller] | per: [Caller] | line 11, policies[0].limits: under per, "Caller" names a parameter
      per: [caller] | per: [callers] | line 11, policies[0].limits: under per, "callers" names a parameter
      per: [caller] | per: [/caller] | line 11, policies[0].limits: under per, "/caller" names a parameter
      per: [caller] | per: [agent] | line 11, policies[0].limits: the bounds do not name "agent"
      per: [caller] | per: [a, b, c, d, e, f, g, h, i] | line 12, policies[0].limits[0].per: expected at most 8
      per: [/customer] | per: [caller /customer] | line 13, policies[0].limits[1].per[0]: "caller /customer" is ambiguous
      per: [/customer] | by: [/customer] | line 13, policies[0].limits[1].by: unknown setting
      'window: 30d, ' | '' | line 13, policies[0].limits[1]: the setting window is missing
      window: day | window: daily | line 12, policies[0].limits[0].window: expected day, month, or
      30d | 30 | line 13, policies[0].limits[1].window: expected day, month, or
      30d | 30 days | line 13, policies[0].limits[1].window: expected day, month, or
      30d | 1M | line 13, policies[0].limits[1].window: expected day, month, or
      30d | 0d | line 13, policies[0].limits[1].window: expected day, month, or
      30d | 3661d | line 13, policies[0].limits[1].window: expected day, month, or
      ', calls: 3' | '' | line 13, policies[0].limits[1]: give either calls or amount
      calls: 3 | 'calls: 3, amount: {USD: 1}' | line 13, policies[0].limits[1]: give either calls or amount
      calls: 3 | calls: 2.5 | line 13, policies[0].limits[1].calls: expected a whole number
      calls: 3 | calls: null | line 13, policies[0].limits[1].calls: expected a whole number
      calls: 3 | calls: 3,000 | line 13, policies[0].limits[1].000: a comma ends the value
      calls: 3 | amount: 300 | line 13, policies[0].limits[1].amount: expected an amount for each currency
      calls: 3 | 'amount: {}' | line 13, policies[0].limits[1].amount: expected an amount for each currency
      'USD: "10000.00"' | 'usd: "10000.00"' | line 12, policies[0].limits[0].amount.usd: expected a currency's ISO 4217 code in capitals
      '"10000.00"' | '"10,000.00"' | line 12, policies[0].limits[0].amount.USD: expected an amount such as 500.00; write a number with no comma
      '"10000.00"' | $10000 | line 12, policies[0].limits[0].amount.USD: expected an amount
      '"10000.00"' | -1 | line 12, policies[0].limits[0].amount.USD: expected an amount of 0 or more
      '"200.00"' | null | line 15, policies[0].approval[0].when.cost_above.USD: expected an amount
      'approval:' | 'approvals:' | line 14, policies[0].approvals: unknown setting
      count: 2 | count: 0 | line 17, policies[0].approval[1].count: expected a whole number from 1 to 100
      count: 2 | count: null | line 17, policies[0].approval[1].count: expected a whole number from 1 to 100
      count: 2 | quorum: 2 | line 17, policies[0].approval[1].quorum: unknown setting
      from: finance | from: [finance] | line 18, policies[0].approval[1].from: expected one group
      from: finance | from: finance, legal | line 18, policies[0].approval[1].from: the name of a principal or a group
      from: finance | from: null | line 18, policies[0].approval[1].from: expected a string
      24h | 24 | line 19, policies[0].approval[1].expires: expected a whole number of seconds, minutes, hours or days up to 90d
      24h | 91d | line 19, policies[0].approval[1].expires: expected a whole number of seconds
      """)
  void aSlipIsRefusedWithItsCause(String valid, String wrong, String message) {
    assertThat(check(EXAMPLE, valid, wrong).refusals())
        .singleElement()
        .asString()
        .startsWith(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      [] | expected at least one condition
      null | expected a condition, such as
      cost > 200 | expected a condition, such as
      {cost_above: 200} | expected an amount for each currency
      {cost_over: {USD: 200}} | unknown setting "cost_over"
      {above: 200} | a condition is cost_above alone, or at with
      {at: customer} | a condition is cost_above alone, or at with
      {at: customer, above: 1, one_of: [a]} | a condition is cost_above alone, or at with
      {at: customer, cost_above: {USD: 1}} | a condition is cost_above alone, or at with
      {at: customer, above: many} | expected an amount
      {at: custmer, one_of: [a]} | the bounds do not name "custmer"
      {at: customer, one_of: a} | expected a list, such as [a, b]
      {at: customer, one_of: []} | expected at least one value
      {at: customer, one_of: [NO]} | YAML reads this word as true or false
      {at: customer, none_of: [1.5]} | expected an integer, or a string
      {at: customer, one_of: [RU KP]} | YAML reads this as one value
      {at: customer, one_of: [RU;KP]} | YAML reads this as one value
      [{at: customer, one_of: [ext-*]}] | one_of has no wildcards
      [{at: customer, one_of: [a]}, {at: /customer, one_of: [b]}] | all the conditions must hold at once
      """)
  void aFaultyConditionIsRefused(String condition, String cause) {
    assertThat(check(EXAMPLE, FIRST_CONDITION, condition).refusals())
        .singleElement()
        .asString()
        .matches("line 1[45], policies\\[0].approval.*")
        .contains(cause);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{at: customer, one_of: ['North Korea', 's3:*']}",
        "[{at: customer, none_of: [a b]}, {at: customer, none_of: [c]}]"
      })
  void aConditionThatIsMeantLoads(String condition) {
    PolicyCheck check = check(EXAMPLE, FIRST_CONDITION, condition);
    assertThat(check.refusals()).isEmpty();
    assertThat(check.warnings()).isEmpty();
  }

  @Test
  void aListedValueThatTheBoundsDenyIsRefused() {
    String file =
        EXAMPLE.replace("      numeric:", "      enum: {customer: [gold, silver]}\n      numeric:");
    assertThat(check(file, FIRST_CONDITION, "{at: customer, one_of: [Gold]}").refusals()).isEmpty();
    assertThat(check(file, FIRST_CONDITION, "{at: customer, one_of: [glod]}").refusals())
        .singleElement()
        .asString()
        .contains("\"glod\", which bounds.enum does not allow");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "per: [/customer] | per: [/custmer]",
        "per: [caller] | per: [Caller]",
        "{at: /amount/value | {at: /amount/valeu",
        FIRST_CONDITION + " | {at: Customer, one_of: [a]}"
      })
  void aMisspelledParameterIsRefusedWithoutStrictParamsToo(String valid, String wrong) {
    String lax = EXAMPLE.replace("      numeric:", "      strict_params: false\n      numeric:");
    assertThat(check(lax, "per: [/customer]", "per: [/order]").refusals()).isEmpty();
    assertThat(check(lax, valid, wrong).refusals())
        .singleElement()
        .asString()
        .containsAnyOf("looks like a slip for", "names a parameter");
  }

  @Test
  void aSettingThatIsIndentedIntoTheReasonIsRefused() {
    for (String style : List.of(">", "|")) {
      String block = EXAMPLE.replace("no_undo: ", "no_undo: " + style + "\n      ");
      assertThat(PolicySet.parse(block)).isEqualTo(PolicySet.parse(EXAMPLE));
      assertThat(check(block, "callers:", "  callers:").refusals())
          .singleElement()
          .asString()
          .contains("line 5", "a setting has become part of this text");
    }
  }

  @Test
  void whatNeedsACostOrATierIsRefusedWithout() {
    assertThat(check(EXAMPLE, "cost: {", "# {").refusals())
        .containsExactly(
            "line 11, policies[0].limits: a limit on amounts needs the policy's cost, and there is none",
            "line 14, policies[0].approval: cost_above needs the policy's cost, and there is none");
    assertThat(check(EXAMPLE, "tier: 2", "tier: 0").refusals())
        .hasSize(3)
        .allMatch(refusal -> refusal.contains("tier 0 checks nothing"));
    assertThat(PolicyCheck.of(EXAMPLE + "second_admin: null").refusals())
        .containsExactly("line 20, second_admin: expected true or false");
    assertThat(
            PolicyCheck.of(
                    EXAMPLE
                        + "    effects: [e]\neffects: {e: {limits: [{name: n, per: [to], window: day, calls: 1}]}}")
                .refusals())
        .singleElement()
        .asString()
        .contains("line 20", "a limit of the effect \"e\" could not count by it");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      30d | 1m | line 13, policies[0].limits[1].window: m means minutes; for months, write month or 30d, and if you mean minutes, write 60s
      30d | 6m | line 13, policies[0].limits[1].window: m means minutes; for months, write 180d
      'JPY: "1500000"' | 'YEN: "1500000"' | line 11, policies[0].limits: YEN is not a currency
      'JPY: "30000"' | 'YEN: "30000"' | line 14, policies[0].approval: YEN is not a currency
      '"750000"' | '"7500000"' | line 14, policies[0].approval: the bounds let "/amount/value" be no more than the threshold of 7500000 JPY
      '{cost_above: {USD: "200.00", JPY: "30000"}}' | '{at: /amount/value, above: 2000000}' | line 14, policies[0].approval: the bounds let
      '{cost_above: {USD: "200.00", JPY: "30000"}}' | '{at: customer, one_of: ["RU, KP"]}' | line 14, policies[0].approval: under one_of, "RU, KP" is one value
      callers: [support] | 'caps: {eur_day: 5}' | line 10, policies[0].cost: a euro cap applies
      """)
  void aDoubtfulSettingGetsAWarning(String usual, String odd, String message) {
    assertThat(PolicyCheck.of(EXAMPLE).warnings()).isEmpty();
    assertThat(check(EXAMPLE, usual, odd).warnings())
        .singleElement()
        .asString()
        .startsWith(message);
  }

  @Test
  void aCurrencyOrACostThatIsNotListedGetsAWarning() {
    assertThat(check(EXAMPLE, "currency_at: /amount/currency", "currency: CHF").warnings())
        .hasSize(3)
        .anyMatch(warning -> warning.contains("\"payments.refund.agent-day\" does not list CHF"))
        .anyMatch(warning -> warning.contains("cost_above does not list CHF"));
    assertThat(
            PolicyCheck.of(
                    "policies: [{action_type: a, tier: 3, dry_run: false, effects: [e]}]\neffects: {e: {limits: [{name: n, window: 3m, amount: {USD: 1}}]}}")
                .warnings())
        .satisfiesExactly(
            warning ->
                assertThat(warning)
                    .contains("there is no cost, so wherever the limit \"effect:e.n\" applies"),
            warning ->
                assertThat(warning)
                    .startsWith("line 2, effects.e.limits[0].window: m means minutes"));
  }

  @Test
  void howItIsSavedIsNoPartOfAVersion() {
    String saved =
        '\uFEFF'
            + EXAMPLE
                .replace("\"10000.00\"", "10_000")
                .replace('"', '\'')
                .replace("\n", " \r\n\r\n");
    assertThat(PolicySet.parse(saved)).isEqualTo(PolicySet.parse(EXAMPLE));
  }

  @Test
  void noSlipInSpacingOrPunctuationChangesARule() {
    List<String> slips = new ArrayList<>();
    String file = EXAMPLE.replace("a refund cannot be taken back", "final");
    for (int i = 0; i < file.length(); i++) {
      if (" \n:,-[]{}\"".indexOf(file.charAt(i)) >= 0 && !file.startsWith("-day", i)) {
        slips.add(file.substring(0, i) + file.substring(i + 1));
      }
      if (file.charAt(i) == ' ') {
        slips.add(file.substring(0, i) + '\u00a0' + file.substring(i + 1));
      }
      for (int shift = 2; file.charAt(i) == '\n' && shift <= 6; shift += 2) {
        slips.add(file.substring(0, i + 1) + " ".repeat(shift) + file.substring(i + 1));
        slips.add(
            file.substring(0, i + 1)
                + file.substring(i + 1).replaceFirst("^ {0," + shift + '}', ""));
      }
    }
    PolicySet meant = PolicySet.parse(file);
    assertThat(slips)
        .filteredOn(slip -> !PolicyCheck.of(slip).policies().orElse(meant).equals(meant))
        .isEmpty();
  }

  @Test
  void snapshotsReadBack() throws IOException {
    for (PolicySet policies :
        List.of(
            PolicySet.parse(EXAMPLE),
            PolicySet.load(Path.of("src/test/resources/every-setting.yaml")))) {
      assertThat(PolicyCheck.of(policies.snapshot()).policies()).contains(policies);
    }
  }

  /** The digest is the one that the code of commit 394d8be computes. */
  @Test
  void aFileOfTheReleaseKeepsItsVersion() throws IOException {
    assertThat(PolicySet.load(Path.of("src/test/resources/policies-1.yaml")).version())
        .isEqualTo("f84d3795ee8b0d5756523f369de597c90a2ee5f62362678bc4853ff8d2205499");
  }

  private static PolicyCheck check(String file, String valid, String wrong) {
    assertThat(file).contains(valid);
    return PolicyCheck.of(file.replaceFirst(Pattern.quote(valid), Matcher.quoteReplacement(wrong)));
  }
}
