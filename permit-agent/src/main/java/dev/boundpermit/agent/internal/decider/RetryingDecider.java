package dev.boundpermit.agent.internal.decider;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;

/** Repeats a call to the decider whose answer was lost. Each of these calls is safe to repeat. */
public record RetryingDecider(DeciderConnection connection, Duration timeout) {
  /** One attempt. */
  public interface Call<T> {
    T make(DeciderConnection connection) throws DeciderFault, InterruptedException;
  }

  /** Throws a fault of the kind {@code LOST} if any of the attempts may have been recorded. */
  @CanIgnoreReturnValue
  public <T> T call(Call<T> call) throws DeciderFault, InterruptedException {
    Backoff backoff = new Backoff(timeout);
    boolean wasLost = false;
    while (true) {
      try {
        return call.make(connection);
      } catch (DeciderFault fault) {
        DeciderFault.Kind kind = fault.kind();
        wasLost |= kind == DeciderFault.Kind.LOST;
        if (kind == DeciderFault.Kind.INVALID) {
          throw fault;
        }
        boolean isTemporary =
            kind == DeciderFault.Kind.NOT_SENT
                || kind == DeciderFault.Kind.LOST
                || kind == DeciderFault.Kind.RATE_LIMITED;
        if (!isTemporary || !backoff.pause(fault.retryAfter())) {
          throw wasLost
              ? new DeciderFault(
                  DeciderFault.Kind.LOST, String.valueOf(fault.getMessage()), fault.retryAfter())
              : fault;
        }
      }
    }
  }
}
