package dev.boundpermit.decider.internal.webhook;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;

/** How long to wait after a failed attempt. The attempts of one event span about three days. */
final class RetrySchedule {
  static final int MOST_ATTEMPTS = 80;

  /** No wait is this long, even between nodes whose clocks differ a little. */
  static final Duration HORIZON = Duration.ofMinutes(75);

  private static final Duration FIRST_DELAY = Duration.ofSeconds(5);
  private static final Duration LONGEST_DELAY = Duration.ofHours(1);
  private static final int MOST_DOUBLINGS = 10;
  private static final Duration SHORTEST_PAUSE = Duration.ofSeconds(1);
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(10);

  private RetrySchedule() {}

  /** Returns when an event is sent again after so many attempts, unless they were all it gets. */
  static Optional<Duration> delayAfter(int attempts) {
    if (attempts >= MOST_ATTEMPTS) {
      return Optional.empty();
    }
    long millis =
        Math.min(
            FIRST_DELAY.toMillis() << Math.min(attempts - 1, MOST_DOUBLINGS),
            LONGEST_DELAY.toMillis());
    long jitter = ThreadLocalRandom.current().nextLong(millis / 10);
    return Optional.of(Duration.ofMillis(millis + jitter));
  }

  /** Returns how long an endpoint that has just failed is sent no event at all. */
  static Duration pause(Duration retryAfter) {
    return Collections.max(
        List.of(SHORTEST_PAUSE, Collections.min(List.of(retryAfter, LONGEST_PAUSE))));
  }
}
