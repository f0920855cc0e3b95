package dev.boundpermit.verifier.internal.step;

import static dev.boundpermit.verifier.testing.TestVerifiers.verdictOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.signedrequests.Encodings;
import dev.boundpermit.signedrequests.RequestDraft;
import dev.boundpermit.signedrequests.StatusListDraft;
import dev.boundpermit.verifier.PermitVerifier;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/**
 * Each test is named after a row of step 10 in SPEC.md, and changes one thing in a valid request.
 */
class CurrentnessStepTest {
  @Test
  void currentnessIsOneOfTheTwoModes() {
    assertThat(verdictOf(draft().claim("currentness", "forever")))
        .isEqualTo("refused 10 lifetime-invalid");
  }

  @Test
  void itIsAtLeastTheIssuersMinCurrentness() {
    assertThat(verdictOf(draft().trusted("min_currentness", "status-checked")))
        .isEqualTo("refused 10 stale-policy");
  }

  @Test
  void ifItIsStatusCheckedItsEntryInAFreshListCanBeHad() {
    assertThat(verdictOf(draft().statusChecked())).isEqualTo("could-not-check status");
  }

  @Test
  void thatEntryIsZero() {
    assertThat(verdictOf(draft().statusChecked(), listing(0))).isEqualTo("verified");
    assertThat(verdictOf(draft().statusChecked(), listing(1))).isEqualTo("refused 10 stale-policy");
    assertThat(verdictOf(draft().statusChecked(), listing(2))).isEqualTo("refused 10 stale-policy");
    assertThat(verdictOf(draft().statusChecked(), listing(3)))
        .isEqualTo("refused 10 mandate-revoked");
  }

  /** Serves a list of two-bit entries, in which the permit's has this value. */
  private static UnaryOperator<PermitVerifier.Builder> listing(int entry) {
    return v ->
        v.fetcher(fetch -> Encodings.utf8(new StatusListDraft().entries(2, entry << 6).token()));
  }

  private static RequestDraft draft() {
    return new RequestDraft("step 10");
  }
}
