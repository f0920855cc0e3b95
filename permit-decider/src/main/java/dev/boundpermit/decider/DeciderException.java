package dev.boundpermit.decider;

import dev.boundpermit.decider.internal.store.DeciderFailure;
import java.time.Duration;
import java.util.Arrays;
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

  DeciderException(DeciderFailure failure) {
    super(failure.getMessage(), failure.getCause());
    kind = failure.kind();
    retryAfter = failure.retryAfter();
    setStackTrace(failure.getStackTrace());
    Arrays.stream(failure.getSuppressed()).forEach(this::addSuppressed);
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
