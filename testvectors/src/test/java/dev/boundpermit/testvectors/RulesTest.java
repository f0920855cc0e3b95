package dev.boundpermit.testvectors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.core.audit.MemoryAuditSink;
import dev.boundpermit.core.audit.Mode;
import dev.boundpermit.verifier.LocalPolicy;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.ReloadableTrust;
import dev.boundpermit.verifier.Verdict;
import dev.boundpermit.verifier.Verified;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RulesTest {
  private final MemoryAuditSink log = MemoryAuditSink.create();

  static Draft ruled(Draft draft, String mode, String max) {
    return draft.trust(
        "rules",
        Json.array(
            Json.object(
                "name",
                "cap",
                "version",
                2,
                "mode",
                mode,
                "limits",
                Json.object(
                    Setup.TRANSFER, Json.array(Json.object("at", "/amount_eur", "max", max))))));
  }

  @ParameterizedTest
  @CsvSource({
    "enforce,39.99,refused 12 local-policy,cap 2 enforce blocked ok true",
    "enforce,40,verified,cap 2 enforce pass ok false",
    "observe,39.99,verified,cap 2 observe blocked ok false",
    "off,39.99,verified,''"
  })
  void aLimitCountsAsItsModeSays(String mode, String max, String verdict, String event) {
    assertThat(
            Recipient.brief(
                Recipient.verify(ruled(new Draft(""), mode, max), builder -> builder.audit(log))))
        .isEqualTo(verdict);
    assertThat(String.join(",", events())).isEqualTo(event);
  }

  @Test
  void aLimitLeavesOtherTypesAlone() {
    assertThat(
            Recipient.verify(
                ruled(new Draft("").note("{}", "{}"), "enforce", "1"),
                builder -> builder.audit(log)))
        .isInstanceOf(Verified.class);
    assertThat(events()).isEmpty();
  }

  @Test
  void theFirstEnforcedObjectionDecidesAndObservedRulesRunAllTheSame() {
    LocalPolicy failing =
        call -> {
          throw new StackOverflowError();
        };
    Verdict verdict =
        Recipient.verify(
            new Draft(""),
            builder ->
                builder
                    .audit(log)
                    .rule("a", "1", Mode.OBSERVE, failing)
                    .rule("b", "1", Mode.OFF, failing)
                    .rule("c", "1", Mode.ENFORCE, call -> false)
                    .rule("d", "1", Mode.ENFORCE, failing)
                    .rule("e", "1", Mode.OBSERVE, call -> false));
    assertThat(verdict)
        .hasToString("refused at step 12 (local-policy): the rule c objects: not allowed");
    assertThat(events())
        .containsExactly(
            "a 1 observe pass error false",
            "c 1 enforce blocked ok true",
            "e 1 observe blocked ok false");
  }

  @Test
  void aNameMeansOneRuleAlsoAfterAReload() {
    ReloadableTrust trust = ReloadableTrust.of(Recipient.trust(new Draft("")));
    PermitVerifier.Builder builder =
        Recipient.of(new Draft("")).trust(trust).rule("cap", "1", Mode.OFF, call -> true);
    var unused = builder.build();
    assertThatThrownBy(() -> trust.replace(Recipient.trust(ruled(new Draft(""), "off", "1"))))
        .hasMessage("two rules are called \"cap\"");
    assertThatThrownBy(() -> builder.rule("boundpermit.verify", "1", Mode.OFF, call -> true))
        .hasMessageContaining("must not start");
  }

  @ParameterizedTest
  @CsvSource({
    "name,a b,letters",
    "mode,on,enforce or observe or off",
    "version,'',letters",
    "limits,x,an object"
  })
  void aWrongRuleNamesItsPlace(String setting, String value, String cause) {
    assertThatThrownBy(
            () ->
                Recipient.trust(
                    ruled(new Draft(""), "off", "1").trust("rules 0 " + setting, value)))
        .hasMessageContainingAll("rules[0]", cause);
  }

  @Test
  void aTrustsVersionChangesWithEachSettingAndNotWithItsSpelling() {
    Stream<Draft> all =
        Stream.of(
            new Draft(""),
            new Draft("").trust("audience", "b"),
            new Draft("").trust("clock_skew_seconds", 1),
            new Draft("").trust("presenter_keys", Json.array()),
            new Draft("").trust("presenter_jwks_uri", "https://a.example/"),
            new Draft("").trust("key_set_refresh_seconds", 9),
            new Draft("").trust("key_set_max_age_seconds", 999),
            new Draft("").type(Setup.NOTE, "route", "PUT /x"),
            new Draft("").type(Setup.NOTE, "query", Json.array("q")),
            new Draft("").type(Setup.NOTE, "body", "form"),
            new Draft("").type(Setup.NOTE, "decimals", "strings"),
            new Draft("").type(Setup.NOTE, "max_lifetime_seconds", 9),
            new Draft("").type(Setup.NOTE, "mandate_optional", true),
            new Draft("").type(Setup.NOTE, "allow_type_member", true),
            new Draft("").trusted("keys 0 kid", "k2"),
            new Draft("").trusted("not_after", "2030-01-01T00:00:00Z"),
            new Draft("")
                .trusted("min_currentness", "status-checked")
                .trusted("status_uri_prefix", "https://a.example/"),
            new Draft("").trusted("status_uri_prefix", "https://a.example/"),
            new Draft("").trusted("status_max_age_seconds", 9),
            new Draft("").trusted("may_grant " + Setup.TRANSFER + " 0 min", "1"),
            new Draft("").trusted("may_grant " + Setup.TRANSFER + " 0 action_at", "/a"),
            ruled(new Draft(""), "off", "1"),
            ruled(new Draft(""), "observe", "1"),
            ruled(new Draft(""), "off", "2"));
    assertThat(all.map(draft -> Recipient.trust(draft).version())).doesNotHaveDuplicates();
    assertThat(
            Recipient.trust(ruled(new Draft("").trust("clock_skew_seconds", 60), "off", "1.00"))
                .version())
        .isEqualTo(Recipient.trust(ruled(new Draft(""), "off", "1")).version());
  }

  private List<String> events() {
    return log.events().stream()
        .filter(event -> event.string("hookPoint").equals(Optional.of("policy")))
        .map(
            event ->
                Stream.of("ruleId", "ruleVersion", "mode", "verdict", "status", "rescued")
                    .map(name -> "" + event.members().get(name))
                    .collect(Collectors.joining(" ")))
        .toList();
  }
}
