package dev.boundpermit.verifier.internal.step;

import static dev.boundpermit.signedrequests.Baseline.BODY;
import static dev.boundpermit.signedrequests.Baseline.CANONICAL;
import static dev.boundpermit.verifier.testing.TestVerifiers.verdictOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.signedrequests.Encodings;
import dev.boundpermit.signedrequests.RequestDraft;
import org.junit.jupiter.api.Test;

/**
 * Each test is named after a row of step 7 in SPEC.md, and changes one thing in a valid request.
 */
class ContentStepTest {
  @Test
  void theBodyIsWithinTheSizeLimits() {
    assertThat(verdictOf(draft().body(BODY + " ".repeat(1024 * 1024))))
        .isEqualTo("refused 7 content-mismatch");
  }

  @Test
  void contentDigestHasTheHashOfTheBytesReceived() {
    assertThat(verdictOf(draft().sent(w -> w.body = Encodings.utf8(CANONICAL))))
        .isEqualTo("refused 7 content-mismatch");
    assertThat(verdictOf(draft().signed(w -> w.remove("Content-Digest"))))
        .isEqualTo("refused 7 content-mismatch");
  }

  @Test
  void otherMembersOfContentDigestAreIgnored() {
    assertThat(
            verdictOf(
                draft().signed(w -> w.edit("Content-Digest", field -> "md5=:AAAA:, " + field))))
        .isEqualTo("verified");
  }

  private static RequestDraft draft() {
    return new RequestDraft("step 7");
  }
}
