package dev.boundpermit.verifier;

import static dev.boundpermit.signedrequests.Baseline.BODY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.boundpermit.core.Response;
import dev.boundpermit.signedrequests.RequestDraft;
import dev.boundpermit.verifier.store.Completion;
import dev.boundpermit.verifier.testing.TestVerifiers;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

class SizeLimitsTest {
  private static final SizeLimits DEFAULTS = SizeLimits.defaults();

  private final RequestDraft draft = new RequestDraft("limits");

  @Test
  void aBodyMayHaveOneMebibyte() {
    String largest = BODY + " ".repeat(DEFAULTS.bodyBytes() - BODY.length());
    assertThat(largest).hasSize(1 << 20);
    assertThat(under(DEFAULTS, draft.body(largest))).isEqualTo("verified");
    assertThat(under(DEFAULTS, draft.body(largest + ' '))).isEqualTo("refused 7 content-mismatch");
  }

  @Test
  void eachLimitCanBeSet() {
    int input = draft.wire().get("Signature-Input").length();
    holdsDownTo(draft.token().length(), DEFAULTS::withPermitBytes, "refused 1 malformed");
    holdsDownTo(input, DEFAULTS::withSignatureFieldBytes, "refused 8 request-signature-invalid");
    holdsDownTo(BODY.length(), DEFAULTS::withBodyBytes, "refused 7 content-mismatch");
    holdsDownTo(3, DEFAULTS::withJsonDepth, "refused 1 malformed");
    holdsDownTo(10, DEFAULTS::withNumberSize, "refused 1 malformed");
    assertThat(DEFAULTS.withBodyBytes(1).withJsonDepth(256).bodyBytes()).isOne();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> DEFAULTS.withBodyBytes(0))
        .withMessageContaining("body limit");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> DEFAULTS.withJsonDepth(257))
        .withMessageContaining("depth");
  }

  @Test
  void theUsualContentDigestIsHeldToTheLimitToo() {
    int length = draft.wire().get("Content-Digest").length();

    assertThat(under(DEFAULTS.withSignatureFieldBytes(length), draft)).startsWith("refused 8");
    assertThat(under(DEFAULTS.withSignatureFieldBytes(length - 1), draft)).startsWith("refused 7");
  }

  @Test
  void noLimitCanBeRaisedPastWhatIsSafe() {
    assertThatIllegalArgumentException().isThrownBy(() -> DEFAULTS.withPermitBytes(1 << 29));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> DEFAULTS.withSignatureFieldBytes(1 << 29));
    assertThatIllegalArgumentException().isThrownBy(() -> DEFAULTS.withNumberSize(1001));
  }

  @Test
  void ofALargeResponseAllButTheBodyIsStored() {
    Response largest = Response.of(201, new byte[256 * 1024 - 3]).withHeader("A", "bc");
    assertThat(stored(DEFAULTS, largest).bodyOmitted()).isFalse();
    Completion cut = stored(DEFAULTS, largest.withHeader("B", ""));
    assertThat(cut.bodyOmitted()).isTrue();
    assertThat(cut.actionId()).contains("t-1");
    Response bare = Response.of(201, new byte[0]);
    assertThat(cut.response()).isEqualTo(bare.withHeader("A", "bc").withHeader("B", ""));
    assertThat(
            stored(DEFAULTS.withStoredResponseBytes(3), largest.withHeader("Content-Type", "a/b"))
                .response())
        .isEqualTo(bare.withHeader("A", "bc"));
    assertThat(stored(DEFAULTS.withStoredResponseBytes(2), largest).response()).isEqualTo(bare);
    assertThat(DEFAULTS.withStoredResponseBytes(2).storedResponseBytes()).isEqualTo(2);
  }

  private Completion stored(SizeLimits limits, Response response) {
    PermitVerifier verifier = TestVerifiers.of(draft).sizeLimits(limits).build();
    ((Verified) verifier.verify(draft.wire().request())).effected("t-1", response);
    return ((Repeat) verifier.verify(draft.wire().request())).completion();
  }

  private void holdsDownTo(int least, IntFunction<SizeLimits> limit, String below) {
    assertThat(under(limit.apply(least), draft)).isEqualTo("verified");
    assertThat(under(limit.apply(least - 1), draft)).isEqualTo(below);
  }

  private static String under(SizeLimits limits, RequestDraft draft) {
    return TestVerifiers.brief(
        TestVerifiers.verify(draft, verifier -> verifier.sizeLimits(limits)));
  }
}
