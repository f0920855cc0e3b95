package dev.boundpermit.verifier;

import dev.boundpermit.core.internal.io.DaemonThreads;
import dev.boundpermit.verifier.internal.audit.Auditor;
import dev.boundpermit.verifier.store.Completion;
import dev.boundpermit.verifier.store.Reservation;
import dev.boundpermit.verifier.store.StoredReservation;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Reservations that may have landed although their request was answered with could-not-check.
 * Nobody will act on one, so each that is found is completed as nothing done. One that cannot be
 * followed up stays open, for an operator.
 */
final class LateReservations {
  private static final int MOST = 10_000;
  private static final Duration PAUSE = Duration.ofMillis(250);
  private static final Duration GIVE_UP = Duration.ofMinutes(10);

  /** A write whose connection broke may still be on its way through the database. */
  private static final int LOOKS = 8;

  private static final class Doubt {
    final Reservation reservation;
    final ConfirmationSigner signer;
    final long since = System.nanoTime();
    int looks;

    Doubt(Reservation reservation, ConfirmationSigner signer) {
      this.reservation = reservation;
      this.signer = signer;
    }
  }

  private final TimedStoreCalls calls;
  private final Auditor auditor;
  private final BlockingQueue<Doubt> doubts = new LinkedBlockingQueue<>(MOST);
  private final AtomicBoolean sweeping = new AtomicBoolean();

  LateReservations(TimedStoreCalls calls, Auditor auditor) {
    this.calls = calls;
    this.auditor = auditor;
  }

  void add(Reservation reservation, ConfirmationSigner signer) {
    if (doubts.offer(new Doubt(reservation, signer))) {
      schedule();
    }
  }

  private void schedule() {
    if (!doubts.isEmpty() && sweeping.compareAndSet(false, true)) {
      DaemonThreads.later("store", PAUSE, this::sweep);
    }
  }

  private void sweep() {
    try {
      doubts.removeIf(doubt -> System.nanoTime() - doubt.since > GIVE_UP.toNanos());
      for (Doubt doubt : List.copyOf(doubts)) {
        if (settle(doubt)) {
          doubts.remove(doubt);
        }
      }
    } catch (RuntimeException stillDown) {
      // The next sweep asks again.
    } finally {
      sweeping.set(false);
      schedule();
    }
  }

  private boolean settle(Doubt doubt) {
    String key = doubt.reservation.key();
    Optional<StoredReservation> found = calls.store().find(key);
    if (found.isEmpty()) {
      return ++doubt.looks >= LOOKS;
    }
    // Another delivery of the same request may have been granted, and be acting now.
    if (found.get().reservation().attempt().equals(doubt.reservation.attempt())) {
      Completion nothing =
          doubt.signer.confirm(Completion.nothingDone(ProblemResponses.nothingDone()));
      if (calls.store().complete(key, nothing)) {
        auditor.completed(doubt.reservation, nothing, true);
      }
    }
    return true;
  }
}
