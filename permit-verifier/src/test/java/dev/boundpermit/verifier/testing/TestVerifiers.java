package dev.boundpermit.verifier.testing;

import dev.boundpermit.signedrequests.JsonTrees;
import dev.boundpermit.signedrequests.RequestDraft;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Reason;
import dev.boundpermit.verifier.Verdict;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import dev.boundpermit.verifier.trust.Trust;
import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.function.UnaryOperator;

/** A verifier for a draft's trust and time, to which a test adds what it is about. */
public final class TestVerifiers {
  private TestVerifiers() {}

  public static PermitVerifier.Builder of(RequestDraft draft) {
    return PermitVerifier.builder()
        .trust(trust(draft))
        .fetcher(
            fetch -> {
              throw new IOException("a test that fetches brings its own server");
            })
        .store(MemoryConsumeStore.create())
        .clock(clockAt(draft.now));
  }

  public static Trust trust(RequestDraft draft) {
    return Trust.parseJson(JsonTrees.write(draft.trust));
  }

  /** Verifies a draft's request with the default settings, and returns the verdict in brief. */
  public static String verdictOf(RequestDraft draft) {
    return verdictOf(draft, builder -> builder);
  }

  public static String verdictOf(
      RequestDraft draft, UnaryOperator<PermitVerifier.Builder> settings) {
    return brief(verify(draft, settings));
  }

  public static Clock clockAt(long seconds) {
    return Clock.fixed(Instant.ofEpochSecond(seconds), ZoneOffset.UTC);
  }

  public static Verdict verify(RequestDraft draft, UnaryOperator<PermitVerifier.Builder> settings) {
    return settings.apply(of(draft)).build().verify(draft.wire().request());
  }

  /** Returns a verdict in a few words, such as {@code refused 7 content-mismatch}. */
  public static String brief(Verdict verdict) {
    return verdict.fold(
        verified -> "verified",
        repeat -> "repeat",
        refused ->
            "refused "
                + refused.step().number()
                + ' '
                + refused.reason().code()
                + (refused.reason() == Reason.IDEMPOTENCY_CONFLICT
                    ? " " + refused.retryable()
                    : ""),
        unchecked -> "could-not-check " + unchecked.dependency().code());
  }
}
