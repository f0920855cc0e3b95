package dev.boundpermit.verifier.store;

import java.time.Instant;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Purges a batch of records on every so many reservations, so that purging keeps up with them. */
final class PeriodicPurge {
  private static final System.Logger LOG = System.getLogger("dev.boundpermit");

  private final int reservesPerPurge;
  private final int purgedAtOnce;
  private final AtomicInteger reserves = new AtomicInteger();
  private final AtomicReference<@Nullable Instant> dueAsOf = new AtomicReference<>();

  PeriodicPurge(int reservesPerPurge, int purgedAtOnce) {
    this.reservesPerPurge = reservesPerPurge;
    this.purgedAtOnce = purgedAtOnce;
  }

  /** Counts one reservation, which was made at this time. */
  void count(Instant now) {
    if (reserves.incrementAndGet() % reservesPerPurge == 0) {
      dueAsOf.set(now);
    }
  }

  /** A purge that fails is logged, and the reservations go on. */
  void runIfDue(ConsumeDatabase database) {
    Instant now = dueAsOf.getAndSet(null);
    if (now != null) {
      try {
        var unused = database.purge(now, purgedAtOnce);
      } catch (ConsumeStoreException e) {
        LOG.log(System.Logger.Level.WARNING, "a purge failed: " + e.getMessage());
      }
    }
  }
}
