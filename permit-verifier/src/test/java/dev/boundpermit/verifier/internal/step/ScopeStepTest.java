package dev.boundpermit.verifier.internal.step;

import static dev.boundpermit.signedrequests.Baseline.REFUND;
import static dev.boundpermit.signedrequests.Baseline.TRANSFER;
import static dev.boundpermit.signedrequests.JsonTrees.ABSENT;
import static dev.boundpermit.signedrequests.JsonTrees.object;
import static dev.boundpermit.verifier.testing.TestVerifiers.verdictOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.signedrequests.RequestDraft;
import org.junit.jupiter.api.Test;

/**
 * Each test is named after a row of step 6 in SPEC.md, and changes one thing in a valid request.
 */
class ScopeStepTest {
  @Test
  void theIssuerMayGrantEachEntrysType() {
    assertThat(verdictOf(draft().claim("authorization_details 1", object("type", REFUND))))
        .isEqualTo("refused 6 issuer-out-of-scope");
  }

  @Test
  void eachEntryIsWithinTheIssuersLimits() {
    assertThat(verdictOf(draft().entry("amount_eur", "1000.00"))).isEqualTo("verified");
    assertThat(verdictOf(draft().entry("amount_eur", "1000.01")))
        .isEqualTo("refused 6 issuer-out-of-scope");
  }

  @Test
  void aLimitWithAMaxAndNoMinStartsAtZero() {
    RequestDraft noMin = draft().trusted("may_grant " + TRANSFER + " 0 min", ABSENT);
    assertThat(verdictOf(noMin.entry("amount_eur", "0"))).isEqualTo("verified");
    assertThat(verdictOf(noMin.entry("amount_eur", "-1")))
        .isEqualTo("refused 6 issuer-out-of-scope");
  }

  @Test
  void everyLimitedValueIsPresentAndReadable() {
    assertThat(verdictOf(draft().entry("amount_eur", ABSENT)))
        .isEqualTo("refused 6 issuer-out-of-scope");
    assertThat(verdictOf(draft().entry("amount_eur", "forty")))
        .isEqualTo("refused 6 issuer-out-of-scope");
  }

  private static RequestDraft draft() {
    return new RequestDraft("step 6");
  }
}
