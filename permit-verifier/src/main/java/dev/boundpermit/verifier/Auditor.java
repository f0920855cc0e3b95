package dev.boundpermit.verifier;

import dev.boundpermit.core.audit.AuditEvent;
import dev.boundpermit.core.audit.AuditSink;
import dev.boundpermit.core.audit.Mode;
import dev.boundpermit.verifier.store.Completion;
import dev.boundpermit.verifier.store.Reservation;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Puts each verdict and each result into the log, and holds back what the log must have first. */
final class Auditor {
  final AuditSinks sinks;
  private final Strangers strangers;
  private final Clock clock;
  private final boolean strict;

  Auditor(
      List<AuditSink> to,
      AuditFailure onFailure,
      int strangersPerMinute,
      Duration deadline,
      Clock clock) {
    this.clock = clock;
    sinks = new AuditSinks(to, deadline, clock::instant);
    strangers = new Strangers(strangersPerMinute, sinks, clock::instant);
    strict = onFailure == AuditFailure.STOP;
  }

  /** Comes before the reservation, so that a log that is known to fail uses no permit up. */
  void requireWorking() throws Stop {
    Optional<String> failure = strict ? sinks.probe() : Optional.empty();
    if (failure.isPresent()) {
      throw Stop.couldNotCheck(Step.CONSUME, Dependency.AUDIT_LOG, failure.get());
    }
  }

  /** Returns the verdict that the caller may have. */
  Optional<Verdict> ruled(Trace trace, Optional<Verdict> verdict, Mode mode) {
    if (sinks.isEmpty() || (trace.isStrangers() && !strangers.admit(trace, verdict, mode))) {
      return verdict;
    }
    Supplier<List<AuditEvent>> events = () -> Events.ofVerification(trace, verdict, mode);
    if (!(verdict.orElse(null) instanceof Verified verified)) {
      sinks.send(events, mode == Mode.ENFORCE && !trace.isStrangers() && isWorthWaiting());
      return verdict;
    }
    Optional<String> failure = sinks.send(events, strict);
    if (failure.isEmpty()) {
      return verdict;
    }
    verified.nothingDone(Problems.nothingDone());
    return Optional.of(new CouldNotCheck(Step.CONSUME, Dependency.AUDIT_LOG, failure.get(), null));
  }

  void completed(Reservation reservation, Completion result, boolean stored) {
    completion(reservation, result, stored ? "yes" : "unknown", isWorthWaiting());
  }

  /** The transaction may yet roll back, so the result that is given here has no confirmation. */
  void completedInTransaction(Reservation reservation, Completion unconfirmed) {
    completion(reservation, unconfirmed, "in-transaction", false);
  }

  void close() {
    strangers.flush();
    var unused = sinks.probe();
  }

  private void completion(Reservation reservation, Completion result, String stored, boolean wait) {
    if (!sinks.isEmpty()) {
      sinks.send(
          () ->
              List.of(
                  Events.ofCompletion(clock.instant(), "complete", reservation, result, stored)),
          wait);
    }
  }

  private boolean isWorthWaiting() {
    return strict && !sinks.isFailing();
  }
}
