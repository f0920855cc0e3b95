package dev.boundpermit.decider.internal.engine;

import dev.boundpermit.decider.internal.store.DeciderFailure;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/**
 * Limits how fast each caller can fill the database. Each caller has a token bucket of bytes in
 * this node's memory. A transaction that is retried is charged again. Thread-safe.
 */
public final class RateLimit {
  public static final long DEFAULT_BYTES_PER_MINUTE = 1024 * 1024;

  /** A caller may use this many minutes' allowance at once. */
  private static final int BURST_MINUTES = 16;

  private static final int FEWEST_TO_PRUNE = 1024;

  private record Bucket(double used, Instant at) {}

  private final double bytesPerSecond;
  private final double burst;
  private final Map<String, Bucket> buckets = new HashMap<>();
  private int pruneAt = FEWEST_TO_PRUNE;

  public RateLimit(long bytesPerMinute) {
    bytesPerSecond = bytesPerMinute / 60.0;
    burst = (double) bytesPerMinute * BURST_MINUTES;
  }

  /**
   * Charges a caller, or throws if that would exceed its limit. A caller that has used nothing may
   * make one call of any size.
   */
  public synchronized void require(CallerIdentity caller, long bytes, Instant now) {
    double excess = used(caller.name(), now) + Math.min((double) bytes, burst) - burst;
    if (excess > 0) {
      throw DeciderFailure.rateLimited(
          Duration.ofSeconds((long) Math.ceil(excess / bytesPerSecond)));
    }
    charge(caller, bytes, now);
  }

  /** Charges a caller for something that must be stored even past the limit. */
  synchronized void charge(CallerIdentity caller, long bytes, Instant now) {
    buckets.put(caller.name(), new Bucket(used(caller.name(), now) + bytes, now));
    if (buckets.size() >= pruneAt) {
      buckets.values().removeIf(bucket -> drained(bucket, now) == 0);
      pruneAt = Math.max(FEWEST_TO_PRUNE, 2 * buckets.size());
    }
  }

  /**
   * Returns how much a caller has used. It also sets the bucket's time to now, so that the bucket
   * keeps draining after the clock has gone backwards.
   */
  private double used(String caller, Instant now) {
    Bucket bucket =
        buckets.computeIfPresent(caller, (name, known) -> new Bucket(drained(known, now), now));
    return bucket == null ? 0 : bucket.used();
  }

  private double drained(Bucket bucket, Instant now) {
    double seconds = Math.max(0, Duration.between(bucket.at(), now).toMillis()) / 1000.0;
    return Math.max(0, bucket.used() - seconds * bytesPerSecond);
  }
}
