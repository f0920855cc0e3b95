package dev.boundpermit.verifier.store;

import java.time.Instant;
import java.util.concurrent.atomic.AtomicInteger;

/** Purges a batch of records on every so many reservations, so that purging keeps up with them. */
final class PeriodicPurge {
  private static final System.Logger LOG = System.getLogger("dev.boundpermit");

  private final int reservesPerPurge;
  private final int purgedAtOnce;
  private final AtomicInteger reserves = new AtomicInteger();

  PeriodicPurge(int reservesPerPurge, int purgedAtOnce) {
    this.reservesPerPurge = reservesPerPurge;
    this.purgedAtOnce = purgedAtOnce;
  }

  /** A purge that fails is logged, and the reservation goes on. */
  void beforeReserving(ConsumeDatabase database, Instant now) {
    if (reserves.incrementAndGet() % reservesPerPurge == 0) {
      try {
        var unused = database.purge(now, purgedAtOnce);
      } catch (ConsumeStoreException e) {
        LOG.log(System.Logger.Level.WARNING, "a purge failed: " + e.getMessage());
      }
    }
  }
}
