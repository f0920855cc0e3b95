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
 * Follows up reservations that the store may have written after the request was already answered
 * with could-not-check. Nobody will act on such a request, so each reservation that is found is
 * completed as "nothing done". One that cannot be followed up stays open for an operator.
 */
final class LateReservations {
  private static final int MAX_PENDING = 10_000;
  private static final Duration SWEEP_INTERVAL = Duration.ofMillis(250);
  private static final Duration GIVE_UP_AFTER = Duration.ofMinutes(10);

  /** A write whose connection broke may still commit later, so one look is not enough. */
  private static final int MAX_LOOKS = 8;

  private static final class UncertainReservation {
    final Reservation reservation;
    final ConfirmationSigner signer;
    final long since = System.nanoTime();
    int looks;

    UncertainReservation(Reservation reservation, ConfirmationSigner signer) {
      this.reservation = reservation;
      this.signer = signer;
    }
  }

  private final TimedStoreCalls calls;
  private final Auditor auditor;
  private final BlockingQueue<UncertainReservation> pending =
      new LinkedBlockingQueue<>(MAX_PENDING);
  private final AtomicBoolean sweeping = new AtomicBoolean();

  LateReservations(TimedStoreCalls calls, Auditor auditor) {
    this.calls = calls;
    this.auditor = auditor;
  }

  void add(Reservation reservation, ConfirmationSigner signer) {
    if (pending.offer(new UncertainReservation(reservation, signer))) {
      schedule();
    }
  }

  private void schedule() {
    if (!pending.isEmpty() && sweeping.compareAndSet(false, true)) {
      DaemonThreads.later("store", SWEEP_INTERVAL, this::sweep);
    }
  }

  private void sweep() {
    try {
      pending.removeIf(uncertain -> System.nanoTime() - uncertain.since > GIVE_UP_AFTER.toNanos());
      for (UncertainReservation uncertain : List.copyOf(pending)) {
        if (followUp(uncertain)) {
          pending.remove(uncertain);
        }
      }
    } catch (RuntimeException stillDown) {
      // The next sweep asks again.
    } finally {
      sweeping.set(false);
      schedule();
    }
  }

  private boolean followUp(UncertainReservation uncertain) {
    String key = uncertain.reservation.key();
    Optional<StoredReservation> found = calls.store().find(key);
    if (found.isEmpty()) {
      return ++uncertain.looks >= MAX_LOOKS;
    }
    // Another delivery of the same request may have been granted, and be acting now.
    if (found.get().reservation().attempt().equals(uncertain.reservation.attempt())) {
      Completion nothing =
          uncertain.signer.confirm(Completion.nothingDone(ProblemResponses.nothingDone()));
      if (calls.store().complete(key, nothing)) {
        auditor.completed(uncertain.reservation, nothing, true);
      }
    }
    return true;
  }
}
