package dev.boundpermit.agent.internal.routine;

import dev.boundpermit.agent.internal.journal.Ending;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What a requester is told.
 *
 * @param approval the approval that the call waits or waited for, or 0
 * @param hasKey whether the requester sent an idempotency key
 * @param thrown what the tool threw
 * @param keptIntent the intent whose money stays spent although nothing was done, or 0
 */
public record CallResult(
    String id,
    Ending ending,
    long approval,
    boolean hasKey,
    boolean isRepeat,
    @Nullable Duration retryAfter,
    @Nullable Exception thrown,
    long keptIntent) {
  /** Makes the result of a call that this run has not worked on. */
  CallResult(
      String id,
      Ending ending,
      long approval,
      boolean hasKey,
      boolean isRepeat,
      @Nullable Duration retryAfter) {
    this(id, ending, approval, hasKey, isRepeat, retryAfter, null, 0);
  }
}
