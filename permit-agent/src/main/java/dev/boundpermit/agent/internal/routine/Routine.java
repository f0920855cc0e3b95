package dev.boundpermit.agent.internal.routine;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.agent.Outcome;
import dev.boundpermit.agent.internal.decider.Backoff;
import dev.boundpermit.agent.internal.decider.RetryingDecider;
import dev.boundpermit.agent.internal.journal.CallRecord;
import dev.boundpermit.agent.internal.journal.CallRequest;
import dev.boundpermit.agent.internal.journal.Claim;
import dev.boundpermit.agent.internal.journal.Ending;
import dev.boundpermit.agent.internal.journal.Journal;
import dev.boundpermit.agent.internal.journal.JournalException;
import dev.boundpermit.core.internal.text.FormatException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** Takes a call from its arrival to the delivery of its outcome. */
public final class Routine {
  private static final Duration SOON = Duration.ofSeconds(1);

  private final Journal journal;
  private final RetryingDecider decider;
  private final Recipients recipients;
  private final Duration approvalWait;
  private final Duration runningWait;

  /**
   * @param apiTimeout also the least that a repeat waits for the call that it repeats
   */
  public Routine(
      Journal journal,
      RetryingDecider decider,
      Recipients recipients,
      Duration approvalWait,
      Duration apiTimeout) {
    this.journal = journal;
    this.decider = decider;
    this.recipients = recipients;
    this.approvalWait = approvalWait;
    this.runningWait = Collections.max(List.of(approvalWait, apiTimeout));
  }

  /**
   * Takes one call through the routine.
   *
   * @param tool null for a call to an API
   */
  public CallResult run(CallRequest request, @Nullable Callable<Ending> tool, Listener listener) {
    Backoff forApproval = new Backoff(approvalWait);
    try (Journal.Run run = journal.begin()) {
      Claim claim;
      try {
        claim = claim(run, request, listener, forApproval);
      } catch (JournalException e) {
        return deliver(listener, interim("", CallRun.journalFailed(e), 0, request));
      } catch (FormatException e) {
        Ending invalid =
            Ending.of(Outcome.Kind.DENIED, "invalid", "it cannot be recorded: " + e.getMessage());
        return deliver(listener, new CallResult("", invalid, 0, false, false, null));
      }
      if (claim instanceof Claim.Owned owned) {
        return callRun(run, owned).attend(request, tool, listener, forApproval);
      } else if (claim instanceof Claim.Busy busy) {
        return deliver(listener, stillBusy(busy.call(), request));
      }
      Ending reused = Ending.of(Outcome.Kind.KEY_REUSED, "key_reused", "");
      return deliver(
          listener, new CallResult(((Claim.KeyReused) claim).id(), reused, 0, true, false, null));
    }
  }

  /** Waits for any other run that is working on the same call. */
  private Claim claim(
      Journal.Run run, CallRequest request, Listener listener, Backoff forApproval) {
    Backoff forResult = new Backoff(runningWait);
    String awaited = null;
    boolean isLastTry = false;
    while (true) {
      Claim claim = run.claim(request, awaited, isLastTry);
      if (!(claim instanceof Claim.Busy busy) || isLastTry) {
        return claim;
      }
      // A requester who has just got an outcome may send an equal call at once. That is a repeat
      // only if the delivery fails, which the journal will show.
      if (!busy.isBeingDelivered()) {
        awaited = busy.call().id;
      }
      Duration left =
          (busy.call().phase == CallRecord.Phase.WAITING ? forApproval : forResult).remaining();
      isLastTry = left.isZero() || !listener.isWaiting();
      try {
        if (!isLastTry) {
          journal.await(busy.owner(), Collections.min(List.of(left, SOON)));
        }
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private static CallResult stillBusy(CallRecord call, CallRequest request) {
    Ending state =
        call.phase == CallRecord.Phase.WAITING
            ? Ending.of(Outcome.Kind.WAITING, call.approvalReason, "")
            : Ending.of(Outcome.Kind.RUNNING, "running", "");
    return call.endedAs(Outcome.Kind.UNKNOWN)
        ? new CallResult(
            call.id, requireNonNull(call.ending), call.approval, request.key() != null, true, null)
        : interim(call.id, state, call.approval, request);
  }

  private static CallResult interim(String id, Ending state, long approval, CallRequest request) {
    return new CallResult(id, state, approval, request.key() != null, false, SOON);
  }

  private static CallResult deliver(Listener listener, CallResult result) {
    var unused = listener.delivery().test(result);
    return result;
  }

  /** Works on a call for which no requester is waiting. */
  void settle(String id) {
    try (Journal.Run run = journal.begin()) {
      if (run.claim(id).orElse(null) instanceof Claim.Owned owned) {
        callRun(run, owned).settleAlone();
      }
    }
  }

  /** Replaces the doubt about a tool's call with the tool's late answer. */
  public boolean resolve(String id, Ending late) throws InterruptedException {
    try (Journal.Run run = journal.begin()) {
      Claim claim = run.claim(id).orElse(null);
      while (claim instanceof Claim.Busy busy) {
        journal.await(busy.owner(), SOON);
        claim = run.claim(id).orElse(null);
      }
      if (!(claim instanceof Claim.Owned owned)) {
        return false;
      }
      return callRun(run, owned).resolve(late);
    }
  }

  private CallRun callRun(Journal.Run run, Claim.Owned owned) {
    return new CallRun(journal, run, owned, decider, recipients);
  }
}
