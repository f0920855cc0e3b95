package dev.boundpermit.decider;

import dev.boundpermit.core.internal.text.Text;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A call that was not carried out. The message is one line, safe to print. */
public final class DeciderException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Why. There may be more in a later release. */
  public enum Kind {
    /** There is no such intent or version, or it is not this caller's to report. */
    NOT_FOUND,
    /** It clashes with what has happened, as a request id that was used for another action does. */
    CONFLICT,
    /** What was brought does not hold, such as a confirmation. */
    INVALID,
    /**
     * A ratification is needed first: the policies that it was opened with are not those in force,
     * or those in force have a rule that would have no effect.
     */
    NOT_RATIFIED,
    /**
     * It cannot be carried out now: repeat it with the same request id. Either the database failed,
     * and the call may have been recorded, or the caller is past its rate limit, and {@link
     * DeciderException#retryAfter} says for how long.
     */
    UNAVAILABLE
  }

  private final Kind kind;
  private final @Nullable Duration retryAfter;

  DeciderException(Kind kind, String message, @Nullable Throwable cause) {
    this(kind, message, cause, null);
  }

  private DeciderException(
      Kind kind, String message, @Nullable Throwable cause, @Nullable Duration retryAfter) {
    super(Text.printable(message), cause);
    this.kind = kind;
    this.retryAfter = retryAfter;
  }

  static DeciderException rateLimited(Duration retryAfter) {
    return new DeciderException(
        Kind.UNAVAILABLE,
        "this caller is past the rate limit on what it may store; nothing was recorded, so repeat the call in "
            + retryAfter.toSeconds()
            + " s",
        null,
        retryAfter);
  }

  static DeciderException notFound(String message) {
    return new DeciderException(Kind.NOT_FOUND, message, null);
  }

  static DeciderException conflict(String message) {
    return new DeciderException(Kind.CONFLICT, message, null);
  }

  static DeciderException unavailable(String message, @Nullable Throwable cause) {
    return new DeciderException(Kind.UNAVAILABLE, message, cause);
  }

  /** Returns why. */
  public Kind kind() {
    return kind;
  }

  /** Returns how long to wait, if the caller is past its rate limit. Nothing was recorded then. */
  public Optional<Duration> retryAfter() {
    return Optional.ofNullable(retryAfter);
  }
}
