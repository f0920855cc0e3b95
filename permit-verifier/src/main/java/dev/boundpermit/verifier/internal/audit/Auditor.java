package dev.boundpermit.verifier.internal.audit;

import dev.boundpermit.core.audit.AuditEvent;
import dev.boundpermit.core.audit.AuditSink;
import dev.boundpermit.core.audit.Mode;
import dev.boundpermit.verifier.Dependency;
import dev.boundpermit.verifier.Step;
import dev.boundpermit.verifier.internal.context.StepFailure;
import dev.boundpermit.verifier.internal.context.VerdictSummary;
import dev.boundpermit.verifier.internal.context.VerificationContext;
import dev.boundpermit.verifier.store.Completion;
import dev.boundpermit.verifier.store.Reservation;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Logs each verification and each result. Under {@code AuditFailure.STOP}, it also keeps a request
 * from being acted on until its event is stored.
 */
public final class Auditor {
  private final AuditSinks sinks;
  private final UnauthenticatedAuditLimiter limiter;
  private final Clock clock;
  private final boolean strict;

  public Auditor(
      List<AuditSink> to,
      boolean strict,
      int unauthenticatedPerMinute,
      Duration deadline,
      Clock clock) {
    this.clock = clock;
    sinks = new AuditSinks(to, deadline, clock::instant);
    limiter = new UnauthenticatedAuditLimiter(unauthenticatedPerMinute, sinks, clock::instant);
    this.strict = strict;
  }

  /**
   * Runs before the reservation, so that no permit is used up while the log is known to be failing.
   */
  public void requireWorking() throws StepFailure {
    Optional<String> failure = strict ? sinks.probe() : Optional.empty();
    if (failure.isPresent()) {
      throw StepFailure.couldNotCheck(Step.CONSUME, Dependency.AUDIT_LOG, failure.get());
    }
  }

  /**
   * Logs one verification.
   *
   * @param confirmation the one that goes out with a refusal or a could-not-check
   * @throws StepFailure.Unavailable if the request was verified but must not be acted on, because
   *     its event is not known to be stored
   */
  public void logVerification(
      VerificationContext context, VerdictSummary summary, @Nullable String confirmation, Mode mode)
      throws StepFailure.Unavailable {
    if (sinks.isEmpty()
        || (context.isUnauthenticated() && !limiter.admit(context, summary, mode))) {
      return;
    }
    Supplier<List<AuditEvent>> events =
        () -> AuditEvents.ofVerification(context, summary, confirmation, mode);
    if (!summary.equals(VerdictSummary.VERIFIED)) {
      sinks.send(events, mode == Mode.ENFORCE && !context.isUnauthenticated() && isWorthWaiting());
      return;
    }
    Optional<String> failure = sinks.send(events, strict);
    if (failure.isPresent()) {
      throw StepFailure.couldNotCheck(Step.CONSUME, Dependency.AUDIT_LOG, failure.get());
    }
  }

  public void completed(Reservation reservation, Completion result, boolean stored) {
    completion(reservation, result, stored ? "yes" : "unknown", isWorthWaiting());
  }

  /** The transaction may yet roll back, so the result that is given here has no confirmation. */
  public void completedInTransaction(Reservation reservation, Completion unconfirmed) {
    completion(reservation, unconfirmed, "in-transaction", false);
  }

  /** Returns why the log cannot be written. A log that was failing is tried again first. */
  public Optional<String> failure() {
    return sinks.probe().or(sinks::writeFailure);
  }

  public long lostEvents() {
    return sinks.lost();
  }

  public void close() {
    limiter.flush();
    var unused = sinks.probe();
  }

  private void completion(Reservation reservation, Completion result, String stored, boolean wait) {
    if (!sinks.isEmpty()) {
      sinks.send(
          () ->
              List.of(
                  AuditEvents.ofCompletion(
                      clock.instant(), "complete", reservation, result, stored)),
          wait);
    }
  }

  private boolean isWorthWaiting() {
    return strict && !sinks.isFailing();
  }
}
