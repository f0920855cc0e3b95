package dev.boundpermit.verifier.internal.step;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.core.audit.MemoryAuditSink;
import dev.boundpermit.core.audit.Mode;
import dev.boundpermit.signedrequests.Baseline;
import dev.boundpermit.signedrequests.JsonTrees;
import dev.boundpermit.signedrequests.RequestDraft;
import dev.boundpermit.verifier.LocalPolicy;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.ReloadableTrust;
import dev.boundpermit.verifier.Verdict;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.testing.TestVerifiers;
import dev.boundpermit.verifier.trust.ActionType;
import dev.boundpermit.verifier.trust.Limit;
import dev.boundpermit.verifier.trust.LimitRule;
import dev.boundpermit.verifier.trust.Trust;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RulesTest {
  private final MemoryAuditSink log = MemoryAuditSink.create();

  @ParameterizedTest
  @CsvSource({
    "enforce,39.99,refused 12 local-policy,cap 2 enforce blocked ok true",
    "enforce,40,verified,cap 2 enforce pass ok false",
    "observe,39.99,verified,cap 2 observe blocked ok false",
    "off,39.99,verified,''"
  })
  void aLimitCountsAsItsModeSays(String mode, String max, String verdict, String event) {
    assertThat(
            TestVerifiers.brief(
                TestVerifiers.verify(
                    new RequestDraft("").capped(mode, max), builder -> builder.audit(log))))
        .isEqualTo(verdict);
    assertThat(String.join(",", events())).isEqualTo(event);
  }

  @Test
  void aLimitLeavesOtherTypesAlone() {
    assertThat(
            TestVerifiers.verify(
                new RequestDraft("").note("{}", "{}").capped("enforce", "1"),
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
        TestVerifiers.verify(
            new RequestDraft(""),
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
    ReloadableTrust trust = ReloadableTrust.of(TestVerifiers.trust(new RequestDraft("")));
    PermitVerifier.Builder builder =
        TestVerifiers.of(new RequestDraft(""))
            .trust(trust)
            .rule("cap", "1", Mode.OFF, call -> true);
    var unused = builder.build();
    assertThatThrownBy(
            () -> trust.replace(TestVerifiers.trust(new RequestDraft("").capped("off", "1"))))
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
                TestVerifiers.trust(
                    new RequestDraft("").capped("off", "1").trust("rules 0 " + setting, value)))
        .hasMessageContainingAll("rules[0]", cause);
  }

  @Test
  void anOptionalLimitThatCouldNeverApplyIsRefusedInARuleToo() {
    Trust trust =
        Trust.builder("api")
            .actionType(ActionType.builder("a", "GET /a").build())
            .rule(
                LimitRule.builder("cap", "1", Mode.ENFORCE)
                    .limit("a", Limit.atMost("/size", BigDecimal.ONE).optional())
                    .build())
            .build();

    assertThatIllegalArgumentException()
        .isThrownBy(TestVerifiers.of(new RequestDraft("")).trust(trust)::build)
        .withMessageContaining("would never apply");
  }

  @Test
  void aTrustsVersionChangesWithEachSettingAndNotWithItsSpelling() {
    Stream<RequestDraft> all =
        Stream.of(
            new RequestDraft(""),
            new RequestDraft("").trust("audience", "b"),
            new RequestDraft("").trust("clock_skew_seconds", 1),
            new RequestDraft("").trust("presenter_keys", JsonTrees.array()),
            new RequestDraft("").trust("presenter_jwks_uri", "https://a.example/"),
            new RequestDraft("").trust("key_set_refresh_seconds", 9),
            new RequestDraft("").trust("key_set_max_age_seconds", 999),
            new RequestDraft("").type(Baseline.NOTE, "route", "PUT /x"),
            new RequestDraft("").type(Baseline.NOTE, "query", JsonTrees.array("q")),
            new RequestDraft("").type(Baseline.NOTE, "body", "form"),
            new RequestDraft("").type(Baseline.NOTE, "decimals", "strings"),
            new RequestDraft("").type(Baseline.NOTE, "max_lifetime_seconds", 9),
            new RequestDraft("").type(Baseline.NOTE, "mandate_optional", true),
            new RequestDraft("").type(Baseline.NOTE, "allow_type_member", true),
            new RequestDraft("").trusted("keys 0 kid", "k2"),
            new RequestDraft("").trusted("not_after", "2030-01-01T00:00:00Z"),
            new RequestDraft("")
                .trusted("min_currentness", "status-checked")
                .trusted("status_uri_prefix", "https://a.example/"),
            new RequestDraft("").trusted("status_uri_prefix", "https://a.example/"),
            new RequestDraft("").trusted("status_max_age_seconds", 9),
            new RequestDraft("").trusted("may_grant " + Baseline.TRANSFER + " 0 min", "1"),
            new RequestDraft("").trusted("may_grant " + Baseline.TRANSFER + " 0 action_at", "/a"),
            new RequestDraft("").capped("off", "1"),
            new RequestDraft("").capped("observe", "1"),
            new RequestDraft("").capped("off", "2"));
    assertThat(all.map(draft -> TestVerifiers.trust(draft).version())).doesNotHaveDuplicates();
    assertThat(
            TestVerifiers.trust(
                    new RequestDraft("").trust("clock_skew_seconds", 60).capped("off", "1.00"))
                .version())
        .isEqualTo(TestVerifiers.trust(new RequestDraft("").capped("off", "1")).version());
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
