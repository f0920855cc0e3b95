package dev.boundpermit.verifier.internal.step;

import static dev.boundpermit.signedrequests.Baseline.AUDIENCE;
import static dev.boundpermit.signedrequests.JsonTrees.array;
import static dev.boundpermit.verifier.testing.TestVerifiers.verdictOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.signedrequests.RequestDraft;
import org.junit.jupiter.api.Test;

/**
 * Each test is named after a row of step 3 in SPEC.md, and changes one thing in a valid request.
 */
class AudienceStepTest {
  @Test
  void audIsAStringEqualToTheRecipientsName() {
    assertThat(verdictOf(draft().claim("aud", AUDIENCE))).isEqualTo("verified");
    assertThat(verdictOf(draft().claim("aud", AUDIENCE + "/")))
        .isEqualTo("refused 3 audience-mismatch");
  }

  @Test
  void anArrayNeverIs() {
    assertThat(verdictOf(draft().claim("aud", array(AUDIENCE))))
        .isEqualTo("refused 3 audience-mismatch");
  }

  private static RequestDraft draft() {
    return new RequestDraft("step 3");
  }
}
