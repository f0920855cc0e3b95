package dev.boundpermit.verifier.internal.step;

import static dev.boundpermit.verifier.testing.TestVerifiers.verdictOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.signedrequests.RequestDraft;
import dev.boundpermit.verifier.LocalPolicy;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/**
 * Each test is named after a row of step 12 in SPEC.md, and changes one thing in a valid request.
 */
class PolicyStepTest {
  @Test
  void theRecipientsOwnPolicyAnswers() {
    LocalPolicy down =
        call -> {
          throw new IOException("down");
        };
    assertThat(verdictOf(draft(), v -> v.localPolicy(down)))
        .isEqualTo("could-not-check local-policy");
  }

  @Test
  void itAllowsTheAction() {
    assertThat(verdictOf(draft(), v -> v.localPolicy(call -> true))).isEqualTo("verified");
    assertThat(verdictOf(draft(), v -> v.localPolicy(call -> false)))
        .isEqualTo("refused 12 local-policy");
  }

  private static RequestDraft draft() {
    return new RequestDraft("step 12");
  }
}
