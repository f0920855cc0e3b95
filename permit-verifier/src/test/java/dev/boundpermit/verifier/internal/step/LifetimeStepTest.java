package dev.boundpermit.verifier.internal.step;

import static dev.boundpermit.signedrequests.Baseline.EXP;
import static dev.boundpermit.signedrequests.Baseline.IAT;
import static dev.boundpermit.signedrequests.Baseline.TRANSFER;
import static dev.boundpermit.signedrequests.JsonTrees.raw;
import static dev.boundpermit.verifier.testing.TestVerifiers.verdictOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.signedrequests.RequestDraft;
import org.junit.jupiter.api.Test;

/**
 * Each test is named after a row of step 4 in SPEC.md, and changes one thing in a valid request.
 */
class LifetimeStepTest {
  @Test
  void theTimesAreIntegers() {
    assertThat(verdictOf(draft().claim("exp", String.valueOf(EXP))))
        .isEqualTo("refused 4 lifetime-invalid");
    assertThat(verdictOf(draft().claim("iat", raw(IAT + ".5"))))
        .isEqualTo("refused 4 lifetime-invalid");
  }

  @Test
  void theLifetimeIsAtMostThatOfThePermitsTypes() {
    assertThat(verdictOf(draft().claim("exp", IAT + 120))).isEqualTo("verified");
    assertThat(verdictOf(draft().claim("exp", IAT + 121))).isEqualTo("refused 4 lifetime-invalid");
    assertThat(verdictOf(draft().type(TRANSFER, "max_lifetime_seconds", 59)))
        .isEqualTo("refused 4 lifetime-invalid");
  }

  @Test
  void neitherIatNorNbfIsAfterExp() {
    assertThat(verdictOf(draft().claim("nbf", EXP + 1))).isEqualTo("refused 4 lifetime-invalid");
    assertThat(verdictOf(draft().claim("iat", EXP + 1))).isEqualTo("refused 4 lifetime-invalid");
  }

  @Test
  void nowIsAtMostExpPlusTheSkew() {
    assertThat(verdictOf(draft().at(EXP + 60))).isEqualTo("verified");
    assertThat(verdictOf(draft().at(EXP + 61))).isEqualTo("refused 4 expired");
  }

  @Test
  void nowIsAtLeastNbfAndIatLessTheSkew() {
    assertThat(verdictOf(draft().at(IAT - 60))).isEqualTo("verified");
    assertThat(verdictOf(draft().at(IAT - 61))).isEqualTo("refused 4 not-yet-valid");
  }

  private static RequestDraft draft() {
    return new RequestDraft("step 4");
  }
}
