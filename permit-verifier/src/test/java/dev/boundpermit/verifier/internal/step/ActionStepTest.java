package dev.boundpermit.verifier.internal.step;

import static dev.boundpermit.signedrequests.Baseline.BODY;
import static dev.boundpermit.signedrequests.Baseline.CANONICAL;
import static dev.boundpermit.verifier.testing.TestVerifiers.verdictOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.signedrequests.RequestDraft;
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
  void theActionItselfIsWithinTheIssuersLimits() {
    String large = CANONICAL.replace("40.00", "5000.00");
    assertThat(verdictOf(draft().body(large).decided(large)))
        .isEqualTo("refused 9 action-mismatch");
  }

  private static RequestDraft draft() {
    return new RequestDraft("step 9");
  }
}
