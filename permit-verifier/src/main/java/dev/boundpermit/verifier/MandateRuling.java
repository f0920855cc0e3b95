package dev.boundpermit.verifier;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.verifier.internal.context.MandateAnswer;
import org.jspecify.annotations.Nullable;

/**
 * What a mandate says of a call. Each ruling carries the digest of the mandate that was evaluated.
 * Compute it from that mandate: the verifier compares it with the one that the permit cites.
 */
public final class MandateRuling {
  final MandateAnswer answer;

  private MandateRuling(String digest, @Nullable Reason objection) {
    answer = new MandateAnswer(requireNonNull(digest, "digest"), objection);
  }

  /** The mandate allows the call. */
  public static MandateRuling permit(String digest) {
    return new MandateRuling(digest, null);
  }

  /** The mandate does not allow the call. */
  public static MandateRuling deny(String digest) {
    return new MandateRuling(digest, Reason.MANDATE_DENIED);
  }

  /** The mandate awaits a decision. */
  public static MandateRuling pending(String digest) {
    return new MandateRuling(digest, Reason.MANDATE_PENDING);
  }
}
