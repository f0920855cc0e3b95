package dev.boundpermit.agent.internal.routine;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.agent.Outcome;
import dev.boundpermit.agent.internal.decider.Backoff;
import dev.boundpermit.agent.internal.decider.Question;
import dev.boundpermit.agent.internal.decider.RetryingDecider;
import dev.boundpermit.agent.internal.journal.CallRecord;
import dev.boundpermit.agent.internal.journal.CallRequest;
import dev.boundpermit.agent.internal.journal.Claim;
import dev.boundpermit.agent.internal.journal.Ending;
import dev.boundpermit.agent.internal.journal.Journal;
import dev.boundpermit.agent.internal.journal.JournalException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * One run's work on a call that it owns. The order is what makes it safe: the journal says that the
 * action may have started before it does, and has the outcome before anyone is told.
 */
final class CallRun {
  private static final System.Logger LOG = System.getLogger("dev.boundpermit");

  /** How long a requester has to send a call again, before one that never started is withdrawn. */
  private static final Duration RETRY_WINDOW = Duration.ofMinutes(1);

  /** A call that a crash has cut off goes on by itself only if it is younger than this. */
  private static final Duration RESUME_WINDOW = Duration.ofMinutes(2);

  private static final Duration LEAST_RETRY_AFTER = Duration.ofSeconds(1);
  private static final Listener NOBODY = new Listener(() -> true, result -> false);

  private final Journal journal;
  private final Journal.Run run;
  private final Claim.Owned owned;
  private final CallRecord call;
  private final RetryingDecider decider;
  private final Recipients recipients;
  private final Settlement settlement;
  private @Nullable Exception thrown;
  private boolean isEarlierDecision;

  CallRun(
      Journal journal,
      Journal.Run run,
      Claim.Owned owned,
      RetryingDecider decider,
      Recipients recipients) {
    this.journal = journal;
    this.run = run;
    this.owned = owned;
    this.call = owned.call();
    this.decider = decider;
    this.recipients = recipients;
    this.settlement = new Settlement(call, decider, recipients);
  }

  static Ending journalFailed(JournalException failure) {
    LOG.log(System.Logger.Level.ERROR, "the agent's journal failed: " + failure.getMessage());
    return Ending.of(
        Outcome.Kind.UNAVAILABLE, "journal_unavailable", "the agent cannot write its journal");
  }

  /** Takes the call as far as it goes, and tells the requester. */
  CallResult attend(
      CallRequest request, @Nullable Callable<Ending> tool, Listener listener, Backoff wait) {
    boolean isRepeat = call.phase == CallRecord.Phase.RUNNING || call.ending != null;
    call.calledAt = journal.now();
    if (!isRepeat) {
      call.request = request.request();
    }
    CallResult interim;
    try {
      Authorization.Paused paused = advance(request.question(), tool, listener, wait);
      if (paused == null) {
        interim = null;
      } else {
        // Stored first, so that no crash can start a call whose requester heard that it had not.
        release(paused);
        Duration retryAfter = Collections.max(List.of(paused.retryAfter(), LEAST_RETRY_AFTER));
        boolean mayPass = paused.why().kind() != Outcome.Kind.KEY_REUSED;
        interim = result(paused.why(), request, false, mayPass ? retryAfter : null);
      }
    } catch (JournalException e) {
      interim = result(journalFailed(e), request, false, LEAST_RETRY_AFTER);
    }
    if (interim != null) {
      var unused = listener.delivery().test(interim);
      return interim;
    }
    CallResult result =
        result(requireNonNull(call.ending), request, isRepeat || isEarlierDecision, null);
    // A requester with no key can get the outcome again only while it counts as not delivered.
    call.isDelivered &= request.key() != null;
    try {
      run.startsDelivering();
      call.isDelivered |= listener.delivery().test(result);
    } finally {
      logged(() -> release(null));
    }
    return result;
  }

  /** Goes on with a call whose run has died, or that is due. */
  void settleAlone() {
    if (call.phase == CallRecord.Phase.ASKING) {
      if (call.dueAt == null && !owned.isFromCrash()) {
        // Our own run failed, and its requester knows. It may send the call again.
        release(null);
        return;
      } else if (call.dueAt != null && journal.now().isBefore(call.dueAt)) {
        run.release(call);
        return;
      } else if (call.dueAt != null
          || !journal.now().isBefore(call.calledAt.plus(RESUME_WINDOW))
          || call.request == null) {
        call.end(
            Ending.of(
                Outcome.Kind.NOT_DONE,
                "withdrawn",
                "it was cut off before it started, and was not sent again"));
        call.tasks.add(CallRecord.Task.FIND_DECISION);
        run.save(call);
      }
    }
    release(
        call.phase == CallRecord.Phase.WAITING
            ? null
            : advance(call.question, null, NOBODY, new Backoff(Duration.ZERO)));
  }

  boolean resolve(Ending late) {
    if (call.phase == CallRecord.Phase.RUNNING && call.request == null) {
      recover();
    }
    boolean isResolved = call.request == null && call.permit == null && call.isInDoubt();
    if (isResolved) {
      call.end(late);
    }
    release(null);
    return isResolved;
  }

  /** Returns why the call must pause, or null when it has ended and is settled as far as can be. */
  private Authorization.@Nullable Paused advance(
      Question question, @Nullable Callable<Ending> tool, Listener listener, Backoff wait) {
    if (call.phase == CallRecord.Phase.RUNNING) {
      recover();
    } else if (call.ending == null) {
      call.dueAt = null;
      Authorization authorization =
          new Authorization(run, owned, question, decider, listener, wait);
      Authorization.Result answer = authorization.obtain();
      isEarlierDecision = authorization.isEarlierDecision();
      if (answer instanceof Authorization.Paused paused) {
        return paused;
      } else if (answer instanceof Authorization.MaybeSent) {
        start();
        recover();
      } else if (answer instanceof Authorization.Permitted) {
        if (!listener.isWaiting() && (call.key != null || call.request != null)) {
          // Its requester has probably timed out, and is about to send it again.
          return Authorization.INTERRUPTED;
        }
        act(tool, listener);
      }
    }
    settle();
    // "Not done" would invite a new key, while another journal may have acted under this one.
    boolean mayBeDecidedElsewhere =
        call.question.isKeyed()
            && call.endedAs(Outcome.Kind.NOT_DONE)
            && call.tasks.contains(CallRecord.Task.FIND_DECISION)
            && !settlement.isOwnDecision();
    return mayBeDecidedElsewhere
        ? new Authorization.Paused(
            Ending.of(
                Outcome.Kind.UNAVAILABLE,
                "decider_unavailable",
                "the decider must first be asked about its key"),
            Duration.ZERO,
            settlement.isDecidedElsewhere())
        : null;
  }

  private void start() {
    call.phase = CallRecord.Phase.RUNNING;
    call.wasAttempted = true;
    run.save(call);
  }

  private void act(@Nullable Callable<Ending> tool, Listener listener) {
    if (!listener.isWaiting()) {
      end(Ending.of(Outcome.Kind.NOT_DONE, "cancelled", "it was cancelled before it started"));
      return;
    }
    start();
    if (tool == null) {
      end(recipients.deliver(requireNonNull(call.request), call.permit, false));
      return;
    }
    try {
      Ending ending = tool.call();
      call.wasAttempted = ending.kind() != Outcome.Kind.NOT_DONE;
      end(ending);
    } catch (Exception e) {
      thrown = e;
      if (e instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      end(ToolFailures.ending(e));
    }
  }

  /** Only a permit makes it safe to send a request again. */
  private void recover() {
    end(
        call.request != null && settlement.maySendAgain()
            ? recipients.deliver(call.request, call.permit, true)
            : Ending.of(
                Outcome.Kind.UNKNOWN, "cut_off", "the agent stopped while the action was running"));
  }

  private void end(Ending ending) {
    call.end(ending);
    call.tasks.add(CallRecord.Task.REPORT);
    if (Settlement.needsClosing(call)) {
      call.tasks.add(CallRecord.Task.CLOSE_PERMIT);
    }
  }

  /** An interrupt is put off until this is done, because it must not lose an outcome. */
  private void settle() {
    if (call.tasks.isEmpty()) {
      return;
    }
    boolean wasInterrupted = Thread.interrupted();
    try {
      saveOutcome();
      settlement.attempt(this::saveOutcome, wasInterrupted);
    } catch (InterruptedException e) {
      wasInterrupted = true;
    } finally {
      if (wasInterrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private void saveOutcome() {
    logged(() -> run.save(call));
  }

  /** An outcome is true even if it cannot be stored, and the record then stays in doubt. */
  private static void logged(Runnable store) {
    try {
      store.run();
    } catch (JournalException e) {
      var unused = journalFailed(e);
    }
  }

  private void release(Authorization.@Nullable Paused paused) {
    if (paused != null && paused.isUnasked()) {
      run.delete(call);
      return;
    }
    Instant now = journal.now();
    call.dueAt =
        switch (call.phase) {
          case ASKING -> now.plus(RETRY_WINDOW);
          case WAITING -> null;
          case RUNNING -> now;
          case ENDED -> settlement.nextAttempt(now);
        };
    // A call that has not started is sent as its next repeat brings it.
    if (call.ending != null && Set.of(CallRecord.Task.REPORT).containsAll(call.tasks)) {
      call.request = null;
    } else if (call.request != null && !settlement.maySendAgain()) {
      call.request = call.request.withoutContent();
    }
    run.release(call);
  }

  private CallResult result(
      Ending ending, CallRequest request, boolean isRepeat, @Nullable Duration retryAfter) {
    return new CallResult(
        call.id,
        ending,
        call.approval,
        request.key() != null,
        isRepeat,
        retryAfter,
        thrown,
        call.isMoneyKept ? call.intent : 0);
  }
}
