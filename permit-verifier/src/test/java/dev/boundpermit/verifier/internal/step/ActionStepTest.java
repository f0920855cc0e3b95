package dev.boundpermit.verifier.internal.step;

import static dev.boundpermit.signedrequests.Baseline.BODY;
import static dev.boundpermit.signedrequests.Baseline.CANONICAL;
import static dev.boundpermit.verifier.testing.TestVerifiers.verdictOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.core.Action;
import dev.boundpermit.signedrequests.Baseline;
import dev.boundpermit.signedrequests.JsonTrees;
import dev.boundpermit.signedrequests.RequestDraft;
import dev.boundpermit.verifier.ActionRule;
import dev.boundpermit.verifier.internal.action.FormFields;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/**
 * Each test is named after a row of step 9 in SPEC.md, and changes one thing in a valid request.
 */
class ActionStepTest {
  @Test
  void theRequestIsOnTheRouteOfATypeThatThePermitGrants() {
    assertThat(verdictOf(draft().target("/v1/refunds"))).isEqualTo("refused 9 action-mismatch");
  }

  @Test
  void theActionCanBeDerivedAndItsDigestIsActionDigest() {
    assertThat(verdictOf(draft().body(CANONICAL))).isEqualTo("verified");
    assertThat(verdictOf(draft().body("["))).isEqualTo("refused 9 action-mismatch");
    assertThat(verdictOf(draft().body(BODY.replace("webshop", "other"))))
        .isEqualTo("refused 9 action-mismatch");
  }

  @Test
  void aQueryListIsInTheActionBesideTheBody() {
    for (String decided : List.of("{\"a\":1,\"tag\":[\"x\"]}", "{\"a\":1}")) {
      RequestDraft tagged =
          draft()
              .note("{\"a\":1}", decided)
              .type(Baseline.NOTE, "query_lists", JsonTrees.array("tag"));

      assertThat(verdictOf(tagged.target("/v1/notes?tag=x")))
          .isEqualTo(decided.contains("tag") ? "verified" : "refused 9 action-mismatch");
    }
  }

  @Test
  void aQueryMayNotEvenStartWithASemicolon() {
    assertThatThrownBy(() -> FormFields.read("the query", ";a=1"))
        .hasMessageContaining("semicolon");
  }

  @Test
  void anOwnRulesActionMustAgreeWithThePathAndCannotChangeTheQuery() {
    ActionRule rule =
        source -> {
          assertThatThrownBy(source.lists().get("tag")::clear)
              .isInstanceOf(UnsupportedOperationException.class);
          return Optional.of(Action.of(Map.of("id", "7")));
        };
    for (String id : List.of("7", "8")) {
      RequestDraft request =
          draft()
              .note("{}", "{\"id\":\"7\"}")
              .type(Baseline.NOTE, "route", "POST /v1/notes/{id}")
              .type(Baseline.NOTE, "body_repeats", JsonTrees.array("id"))
              .type(Baseline.NOTE, "query_lists", JsonTrees.array("tag"))
              .target("/v1/notes/" + id + "?tag=x");

      assertThat(verdictOf(request, verifier -> verifier.actionRule(Baseline.NOTE, rule)))
          .isEqualTo(id.equals("7") ? "verified" : "refused 9 action-mismatch");
    }
  }

  @Test
  void theActionItselfIsWithinTheIssuersLimits() {
    String large = CANONICAL.replace("40.00", "5000.00");
    assertThat(verdictOf(draft().body(large).decided(large)))
        .isEqualTo("refused 9 action-mismatch");
  }

  private static RequestDraft draft() {
    return new RequestDraft("step 9");
  }
}
