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
 */
public record CallResult(
    String id,
    Ending ending,
    long approval,
    boolean hasKey,
    boolean isRepeat,
    @Nullable Duration retryAfter,
    @Nullable Exception thrown) {}
