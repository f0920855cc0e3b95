package dev.boundpermit.verifier.internal.step;

import static dev.boundpermit.signedrequests.Baseline.NOW;
import static dev.boundpermit.signedrequests.JsonTrees.ABSENT;
import static dev.boundpermit.signedrequests.JsonTrees.array;
import static dev.boundpermit.verifier.testing.TestVerifiers.verdictOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.signedrequests.Baseline;
import dev.boundpermit.signedrequests.RequestDraft;
import dev.boundpermit.signedrequests.TestKey;
import java.time.Instant;
import org.junit.jupiter.api.Test;

/**
 * Each test is named after a row of step 2 in SPEC.md, and changes one thing in a valid request.
 */
class IssuerStepTest {
  @Test
  void issIsExactlyTheNameOfAnIssuerInTheTrust() {
    assertThat(verdictOf(draft().claim("iss", Baseline.ISSUER + "/")))
        .isEqualTo("refused 2 issuer-unknown");
  }

  @Test
  void theIssuersNotAfterHasNotPassed() {
    assertThat(verdictOf(draft().trusted("not_after", Instant.ofEpochSecond(NOW).toString())))
        .isEqualTo("verified");
    assertThat(verdictOf(draft().trusted("not_after", Instant.ofEpochSecond(NOW - 1).toString())))
        .isEqualTo("refused 2 issuer-unknown");
  }

  @Test
  void itsKeysCanBeHad() {
    assertThat(
            verdictOf(
                draft().trusted("keys", ABSENT).trusted("jwks_uri", Baseline.ISSUER + "/keys")))
        .isEqualTo("could-not-check issuer-keys");
  }

  @Test
  void itHasAKeyWithTheHeadersKidOrElseKeysWithNone() {
    assertThat(verdictOf(draft().header("kid", "k2"))).isEqualTo("refused 2 signature-invalid");
    assertThat(verdictOf(draft().header("kid", "k2").trusted("keys", array(TestKey.ISSUER.jwk()))))
        .isEqualTo("verified");
  }

  @Test
  void aKeyThatTheTokenBringsIsNeverUsed() {
    RequestDraft forged = draft().header("jwk", TestKey.UNTRUSTED.jwk());
    forged.issuer = TestKey.UNTRUSTED;
    assertThat(verdictOf(forged)).isEqualTo("refused 2 signature-invalid");
  }

  private static RequestDraft draft() {
    return new RequestDraft("step 2");
  }
}
