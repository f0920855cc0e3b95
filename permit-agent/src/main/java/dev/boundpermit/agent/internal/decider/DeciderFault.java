package dev.boundpermit.agent.internal.decider;

import dev.boundpermit.core.internal.text.Text;
import java.time.Duration;

/** A call to the decider that got no answer, or an error. */
public final class DeciderFault extends Exception {
  private static final long serialVersionUID = 1L;

  /** What is known of the call. */
  public enum Kind {
    /** No connection was made. */
    NOT_SENT,
    /** It may have been recorded. */
    LOST,
    /** The caller must wait, and nothing was recorded. */
    RATE_LIMITED,
    NOT_FOUND,
    /** It does not fit what the decider has recorded. */
    CONFLICT,
    /** The same call will never be accepted. */
    INVALID,
    /** The decider does not know the bearer key, or it is not an agent's. */
    WRONG_KEY,
    /** The caller is not let in, or the decider decides nothing at present. */
    REFUSED
  }

  private final Kind kind;
  private final Duration retryAfter;

  public DeciderFault(Kind kind, String message) {
    this(kind, message, Duration.ZERO);
  }

  public DeciderFault(Kind kind, String message, Duration retryAfter) {
    super(Text.printable(message), null, false, false);
    this.kind = kind;
    this.retryAfter = retryAfter;
  }

  public Kind kind() {
    return kind;
  }

  public Duration retryAfter() {
    return retryAfter;
  }
}
