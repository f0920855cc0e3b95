package dev.boundpermit.verifier.internal.step;

import static dev.boundpermit.signedrequests.Baseline.NOTE;
import static dev.boundpermit.signedrequests.Baseline.TRANSFER;
import static dev.boundpermit.signedrequests.JsonTrees.array;
import static dev.boundpermit.signedrequests.JsonTrees.object;
import static dev.boundpermit.verifier.testing.TestVerifiers.verdictOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.signedrequests.RequestDraft;
import org.junit.jupiter.api.Test;

/**
 * Each test is named after a row of step 5 in SPEC.md, and changes one thing in a valid request.
 */
class TypeStepTest {
  @Test
  void authorizationDetailsIsAnArrayOfOneOrMoreObjects() {
    assertThat(verdictOf(draft().claim("authorization_details", array())))
        .isEqualTo("refused 5 unknown-authorization-type");
    assertThat(verdictOf(draft().claim("authorization_details", array(TRANSFER))))
        .isEqualTo("refused 5 unknown-authorization-type");
  }

  @Test
  void theTypeOfEachIsOneOfTheRecipients() {
    assertThat(verdictOf(draft().claim("authorization_details 1", object("type", NOTE))))
        .isEqualTo("verified");
    assertThat(verdictOf(draft().claim("authorization_details 1", object("type", "other"))))
        .isEqualTo("refused 5 unknown-authorization-type");
  }

  private static RequestDraft draft() {
    return new RequestDraft("step 5");
  }
}
