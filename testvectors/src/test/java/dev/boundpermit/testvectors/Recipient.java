package dev.boundpermit.testvectors;

import dev.boundpermit.testvectors.internal.Results;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Verdict;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import dev.boundpermit.verifier.trust.Trust;
import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** A verifier for a draft's trust and time, to which a test adds what it is about. */
final class Recipient {
  private Recipient() {}

  static PermitVerifier.Builder of(Draft draft) {
    return PermitVerifier.builder()
        .trust(trust(draft))
        .fetcher(
            fetch -> {
              throw new IOException("a test that fetches brings its own server");
            })
        .store(MemoryConsumeStore.create())
        .clock(clockAt(draft.now));
  }

  static Trust trust(Draft draft) {
    return Trust.parseJson(Json.write(draft.trust));
  }

  static Clock clockAt(long seconds) {
    return Clock.fixed(Instant.ofEpochSecond(seconds), ZoneOffset.UTC);
  }

  static Verdict verify(Draft draft, UnaryOperator<PermitVerifier.Builder> settings) {
    return settings.apply(of(draft)).build().verify(draft.wire().request());
  }

  /** Returns a verdict in a few words, such as {@code refused 7 content-mismatch}. */
  static String brief(Verdict verdict) {
    return Results.of(verdict).values().stream()
        .map(String::valueOf)
        .collect(Collectors.joining(" "));
  }
}
