package dev.boundpermit.agent.internal.decider;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** Growing pauses between attempts, within a time limit. */
public final class Backoff {
  private static final long LONGEST_PAUSE_MILLIS = 1000;

  private final long deadline;
  private long millis = 20;

  public Backoff(Duration limit) {
    deadline = System.nanoTime() + limit.toNanos();
  }

  public Duration remaining() {
    return Duration.ofNanos(Math.max(0, deadline - System.nanoTime()));
  }

  /** Pauses for at least this long, or returns false at once if that would pass the limit. */
  public boolean pause(Duration least) throws InterruptedException {
    Duration pause = least.plusMillis(ThreadLocalRandom.current().nextLong(millis / 2, millis));
    if (pause.compareTo(remaining()) >= 0) {
      return false;
    }
    Thread.sleep(pause.toMillis());
    millis = Math.min(2 * millis, LONGEST_PAUSE_MILLIS);
    return true;
  }
}
