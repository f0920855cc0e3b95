package dev.boundpermit.server.studio.signin;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;

/** Makes an address wait after too many wrong keys. Thread-safe. */
final class FailedSignIns {
  static final Duration WINDOW = Duration.ofMinutes(1);

  private static final int MOST_IN_A_WINDOW = 10;
  private static final int MOST_ADDRESSES = 10_000;

  private record Count(Instant since, int attempts) {}

  private final Clock clock;
  private final Map<String, Count> byAddress = new LinkedHashMap<>();

  FailedSignIns(Clock clock) {
    this.clock = clock;
  }

  /** Counts an attempt before it is made, so that many at once gain nothing. */
  synchronized boolean admits(String address) {
    Instant now = clock.instant();
    Count count = byAddress.remove(address);
    count =
        count == null || !now.isBefore(count.since().plus(WINDOW))
            ? new Count(now, 1)
            : new Count(count.since(), Math.min(count.attempts(), MOST_IN_A_WINDOW) + 1);
    byAddress.put(address, count);
    if (byAddress.size() > MOST_ADDRESSES) {
      byAddress.remove(byAddress.keySet().iterator().next());
    }
    return count.attempts() <= MOST_IN_A_WINDOW;
  }

  /** Takes back the count of an attempt whose key was right. */
  synchronized void succeeded(String address) {
    byAddress.computeIfPresent(
        address, (unused, count) -> new Count(count.since(), count.attempts() - 1));
  }
}
