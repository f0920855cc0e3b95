package dev.boundpermit.decider;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.decider.internal.store.DeciderFailure;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A call that was not carried out. The message is one line, safe to print. */
public final class DeciderException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Why a call failed. A later release may add kinds. */
  public enum Kind {
    /**
     * There is no such action, approval, principal or policy version, or it belongs to another
     * caller.
     */
    NOT_FOUND,
    /**
     * The call conflicts with an earlier one. For example, its request id was used for another
     * action.
     */
    CONFLICT,
    /** The caller or the actor is not entitled to this, or is a principal that has been removed. */
    FORBIDDEN,
    /** The request is recorded, and nothing changes until a second admin makes the same call. */
    AWAITS_SECOND_ADMIN,
    /** Something that was passed in is not valid, such as a confirmation. */
    INVALID,
    /**
     * Policies must be ratified first. Either the decider was opened with other policies than those
     * in force, or those in force have a rule that would have no effect.
     */
    NOT_RATIFIED,
    /**
     * It cannot be carried out now: repeat it with the same request id. Either the database or the
     * signer failed, and the call may have been recorded, or the caller is past its rate limit, and
     * {@link DeciderException#retryAfter} says for how long.
     */
    UNAVAILABLE
  }

  private final Kind kind;
  private final @Nullable Duration retryAfter;
  private transient @Nullable Report unreported;

  DeciderException(DeciderFailure failure) {
    super(failure.getMessage(), failure.getCause());
    kind = failure.kind();
    retryAfter = failure.retryAfter();
    setStackTrace(failure.getStackTrace());
    Arrays.stream(failure.getSuppressed()).forEach(this::addSuppressed);
  }

  /** Returns why the call failed. */
  public Kind kind() {
    return kind;
  }

  /** Returns how long to wait, if the caller is past its rate limit. Nothing was recorded then. */
  public Optional<Duration> retryAfter() {
    return Optional.ofNullable(retryAfter);
  }

  /**
   * Returns the outcome of an action that an {@link ActionExecutor} has run, and could not report.
   * Pass it to {@link Decider#report} later, and do not run the action again.
   */
  public Optional<Report> unreported() {
    return Optional.ofNullable(unreported);
  }

  @CanIgnoreReturnValue
  DeciderException withUnreported(Report report) {
    unreported = report;
    return this;
  }
}
