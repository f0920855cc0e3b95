package dev.boundpermit.verifier;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.io.DaemonThreads;
import dev.boundpermit.verifier.internal.audit.Auditor;
import dev.boundpermit.verifier.store.Completion;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.Reservation;
import dev.boundpermit.verifier.store.StoredReservation;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Keeps results that the store failed to take, and stores each when it works again. The store takes
 * a result only for an unfinished record, so an operator's resolution always stands.
 */
final class LateResults {
  private static final System.Logger LOG = System.getLogger("dev.boundpermit");

  private static final int MAX_BYTES = 16 << 20;

  /** Roughly what a reservation takes, beside its result. */
  private static final int RESERVATION_BYTES = 4096;

  private static final Duration RETRY_INTERVAL = Duration.ofMillis(250);
  private static final Duration GIVE_UP_AFTER = Duration.ofHours(1);

  private record Pending(Reservation reservation, Completion result, int bytes, long sinceNanos) {}

  private final ConsumeStore store;
  private final Auditor auditor;
  private final Queue<Pending> pending = new ConcurrentLinkedQueue<>();
  private final Semaphore freeBytes = new Semaphore(MAX_BYTES);
  private final AtomicBoolean scheduled = new AtomicBoolean();

  LateResults(ConsumeStore store, Auditor auditor) {
    this.store = store;
    this.auditor = auditor;
  }

  void add(Reservation reservation, Completion result) {
    int bytes = RESERVATION_BYTES + result.encode().length;
    if (freeBytes.tryAcquire(bytes)) {
      pending.add(new Pending(reservation, result, bytes, System.nanoTime()));
      schedule();
    } else {
      log(Level.ERROR, reservation, "is not tried again, because too many are waiting");
    }
  }

  private void schedule() {
    if (!pending.isEmpty() && scheduled.compareAndSet(false, true)) {
      DaemonThreads.later("store", RETRY_INTERVAL, this::retry);
    }
  }

  private void retry() {
    try {
      for (Pending next = pending.poll(); next != null; next = pending.poll()) {
        if (System.nanoTime() - next.sinceNanos() > GIVE_UP_AFTER.toNanos()) {
          log(Level.ERROR, next.reservation(), "is not tried again, after an hour of failures");
        } else if (!tryToStore(next.reservation(), next.result())) {
          // It goes last, so that one that the store never takes does not hold up the others.
          pending.add(next);
          return;
        }
        freeBytes.release(next.bytes());
      }
    } finally {
      scheduled.set(false);
      schedule();
    }
  }

  /** Returns false if the store failed again. */
  private boolean tryToStore(Reservation reservation, Completion result) {
    boolean stored;
    try {
      stored =
          ownRecord(reservation).isPresent()
              && (store.complete(reservation.key(), result) || holds(reservation, result));
    } catch (RuntimeException stillDown) {
      return false;
    }
    if (stored) {
      log(Level.INFO, reservation, "is stored now");
      auditor.completed(reservation, result, true);
    } else {
      log(
          Level.ERROR,
          reservation,
          "was "
              + result.outcome().code()
              + ", and is not stored: its record has been resolved or lost");
    }
    return true;
  }

  /** A write that seemed to fail may have succeeded. The store drops a body soon after. */
  private boolean holds(Reservation reservation, Completion result) {
    return ownRecord(reservation)
        .flatMap(StoredReservation::completion)
        .filter(found -> found.equals(result) || found.equals(result.withoutBody()))
        .isPresent();
  }

  /** If the store has lost the record, another request may have made one with the same key. */
  private Optional<StoredReservation> ownRecord(Reservation reservation) {
    return store
        .find(reservation.key())
        .filter(found -> found.reservation().attempt().equals(reservation.attempt()));
  }

  private static void log(Level level, Reservation reservation, String what) {
    LOG.log(
        level,
        "the result of the permit "
            + quote(reservation.permitId())
            + " from "
            + quote(reservation.issuer())
            + " "
            + what);
  }
}
