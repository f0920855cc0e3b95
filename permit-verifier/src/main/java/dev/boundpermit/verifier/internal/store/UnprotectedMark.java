package dev.boundpermit.verifier.internal.store;

import java.time.Clock;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Keeps a store marked as having a node that acts without reserving. The mark has no expiry, since
 * such a node goes on acting while it cannot reach the store. It is set again every few seconds, in
 * case the store was replaced or an operator cleared it too early.
 */
public final class UnprotectedMark {
  private final Runnable write;
  private final Maintenance renewal;
  private final AtomicBoolean isKept = new AtomicBoolean();
  private final CompletableFuture<Boolean> wasTried = new CompletableFuture<>();

  public UnprotectedMark(Runnable write) {
    this.write = write;
    renewal = new Maintenance(Clock.systemUTC(), now -> write.run());
  }

  /** Sets the mark and keeps it, or throws what the store throws and does neither. */
  public void set() {
    write.run();
    wasTried.complete(true);
    if (isKept.compareAndSet(false, true)) {
      renewal.start();
    }
  }

  /**
   * Does the same for a caller that cannot fail, and that comes with every request. Each caller
   * acts next, so none returns before the first write has ended.
   */
  public void setWhenPossible() {
    if (isKept.compareAndSet(false, true)) {
      try {
        renewal.start();
        write.run();
      } catch (RuntimeException storeIsDown) {
        // The renewal tries again, and logs its failure.
      } finally {
        wasTried.complete(true);
      }
    }
    var unused = wasTried.join();
  }

  /** Leaves the mark as it is, for an operator to clear. */
  public void stopRenewing() {
    renewal.stop();
  }
}
