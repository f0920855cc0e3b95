package dev.boundpermit.verifier.internal.step;

import static dev.boundpermit.signedrequests.Baseline.MANDATE;
import static dev.boundpermit.signedrequests.Baseline.TRANSFER;
import static dev.boundpermit.verifier.testing.TestVerifiers.verdictOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.signedrequests.RequestDraft;
import dev.boundpermit.verifier.MandateEvaluator;
import dev.boundpermit.verifier.MandateRuling;
import dev.boundpermit.verifier.PermitVerifier;
import java.io.IOException;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/**
 * Each test is named after a row of step 11 in SPEC.md, and changes one thing in a valid request.
 */
class MandateStepTest {
  @Test
  void aPermitWithNoMandateClaimPasses() {
    assertThat(verdictOf(draft(), ruling(MandateRuling.deny(MANDATE)))).isEqualTo("verified");
  }

  @Test
  void theMandateIsAnObject() {
    assertThat(verdictOf(draft().claim("mandate", "m-1"))).isEqualTo("refused 11 malformed");
  }

  @Test
  void thereIsAnEvaluatorOrEveryTypeIsMandateOptional() {
    assertThat(verdictOf(draft().mandate())).isEqualTo("refused 11 mandate-unavailable");
    assertThat(verdictOf(draft().mandate().type(TRANSFER, "mandate_optional", true)))
        .isEqualTo("verified");
  }

  @Test
  void theEvaluatorAnswers() {
    MandateEvaluator down =
        call -> {
          throw new IOException("down");
        };
    assertThat(verdictOf(draft().mandate(), v -> v.mandateEvaluator(down)))
        .isEqualTo("could-not-check mandate");
  }

  @Test
  void theMandateThatItEvaluatedHasTheCitedDigest() {
    assertThat(verdictOf(draft().mandate(), ruling(MandateRuling.permit("another digest"))))
        .isEqualTo("refused 11 mandate-mismatch");
  }

  @Test
  void itsVerdictIsPermit() {
    assertThat(verdictOf(draft().mandate(), ruling(MandateRuling.permit(MANDATE))))
        .isEqualTo("verified");
    assertThat(verdictOf(draft().mandate(), ruling(MandateRuling.deny(MANDATE))))
        .isEqualTo("refused 11 mandate-denied");
    assertThat(verdictOf(draft().mandate(), ruling(MandateRuling.pending(MANDATE))))
        .isEqualTo("refused 11 mandate-pending");
  }

  private static UnaryOperator<PermitVerifier.Builder> ruling(MandateRuling ruling) {
    return v -> v.mandateEvaluator(call -> Optional.of(ruling));
  }

  private static RequestDraft draft() {
    return new RequestDraft("step 11");
  }
}
