package dev.boundpermit.agent.internal.routine;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.agent.Outcome;
import dev.boundpermit.agent.internal.decider.DeciderAnswer;
import dev.boundpermit.agent.internal.decider.DeciderFault;
import dev.boundpermit.agent.internal.decider.OutcomeReport;
import dev.boundpermit.agent.internal.decider.RetryingDecider;
import dev.boundpermit.agent.internal.journal.ApiRequest;
import dev.boundpermit.agent.internal.journal.CallRecord;
import dev.boundpermit.agent.internal.journal.Ending;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.issuer.Closing;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Does what is left when a call has ended: finds a decision whose answer was lost, closes a permit
 * whose fate is not confirmed, and reports. Each step is safe to repeat, and one that fails stays
 * among the call's tasks.
 */
final class Settlement {
  private static final System.Logger LOG = System.getLogger("dev.boundpermit");
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(10);

  /** For this many tries the pause stays at a second or two, since most outages are short. */
  private static final int QUICK_TRIES = 16;

  /** About a day of tries. Age alone ends nothing, since the agent may have been stopped. */
  private static final int MOST_TRIES = 170;

  private final CallRecord call;
  private final RetryingDecider decider;
  private final Recipients recipients;
  private boolean isOwnDecision;
  private boolean isDecidedElsewhere;

  Settlement(CallRecord call, RetryingDecider decider, Recipients recipients) {
    this.call = call;
    this.decider = decider;
    this.recipients = recipients;
  }

  /** Tells whether the call has a permit of which the API has not yet said what became of it. */
  static boolean needsClosing(CallRecord call) {
    return call.permit != null
        && call.request != null
        && !(call.readOnly && call.endedAs(Outcome.Kind.FAILED))
        && (call.endedAs(Outcome.Kind.UNKNOWN)
            || requireNonNull(call.ending).confirmation() == null);
  }

  /** Tells whether the search for a lost decision has found one that was made for this record. */
  boolean isOwnDecision() {
    return isOwnDecision;
  }

  /** Tells whether it has found that the call's key belongs to a call in another journal. */
  boolean isDecidedElsewhere() {
    return isDecidedElsewhere;
  }

  /** Tells whether the request may have been sent, with a permit that is still alive. */
  boolean maySendAgain() {
    return call.wasAttempted && call.permit != null && recipients.isAlive(call.permit);
  }

  /**
   * @param save stores the call, before the decider is told of a new outcome
   * @param isHurried whether the thread is being stopped, so that only the report is tried
   */
  void attempt(Runnable save, boolean isHurried) throws InterruptedException {
    if (call.tasks.contains(CallRecord.Task.FIND_DECISION) && !isHurried) {
      findDecision();
    }
    if (call.tasks.contains(CallRecord.Task.CLOSE_PERMIT) && !isHurried && close()) {
      save.run();
    }
    if (call.tasks.contains(CallRecord.Task.REPORT) && report()) {
      call.tasks.remove(CallRecord.Task.REPORT);
    }
  }

  /** Returns when to try the remaining tasks again, or null if there are none worth trying. */
  @Nullable Instant nextAttempt(Instant now) {
    if (call.tries > MOST_TRIES && call.isOld(now) && !call.isInDoubt()) {
      call.tasks.clear();
    }
    if (call.tasks.isEmpty()) {
      return null;
    }
    int doublings = Math.min(Math.max(0, call.tries++ - QUICK_TRIES), 10);
    return now.plus(Collections.min(List.of(Duration.ofSeconds(1L << doublings), LONGEST_PAUSE)));
  }

  /** If the question never arrived, this asks it. The action is still never started. */
  private void findDecision() throws InterruptedException {
    try {
      DeciderAnswer answer =
          decider.connection().decide(call.question, call.requestId, call.approval);
      isOwnDecision = answer.request().equals(call.requestId);
      isDecidedElsewhere = !isOwnDecision;
      if (isDecidedElsewhere) {
        return;
      } else if (answer.isWithheld() && call.question.thumbprint() != null) {
        // Only closing the permit releases its money, and a report would end the chance to get it.
        return;
      } else if (answer.isProposed()) {
        decider.connection().cancel(answer.approval());
      } else if (answer.isPermitted() || (answer.isOver() && answer.row() != 0)) {
        call.intent = answer.row();
        call.permit = answer.permit();
        call.tasks.add(CallRecord.Task.REPORT);
        if (needsClosing(call)) {
          call.tasks.add(CallRecord.Task.CLOSE_PERMIT);
        }
      }
    } catch (DeciderFault fault) {
      isDecidedElsewhere = fault.kind() == DeciderFault.Kind.CONFLICT;
      if (fault.kind() != DeciderFault.Kind.INVALID
          && fault.kind() != DeciderFault.Kind.NOT_FOUND) {
        return;
      }
    }
    call.tasks.remove(CallRecord.Task.FIND_DECISION);
  }

  /** Returns whether the API has given its last word on the permit. */
  private boolean close() throws InterruptedException {
    ApiRequest request = requireNonNull(call.request);
    String permit = requireNonNull(call.permit);
    Ending before = requireNonNull(call.ending);
    Closing closing = recipients.close(request, permit).orElse(null);
    if (closing == null) {
      return false;
    }
    switch (closing.outcome()) {
      case EFFECTED -> call.end(effected(request, permit, closing));
      case NOTHING_HAPPENED -> {
        if (before.reason().equals(Recipients.UNCONFIRMED)) {
          call.end(
              Ending.of(
                  Outcome.Kind.UNKNOWN,
                  before.reason(),
                  before.detail()
                      + "; yet the API shows the permit as unused, so that route or node may not check permits"));
          call.tasks.remove(CallRecord.Task.CLOSE_PERMIT);
          return true;
        }
        Ending notDone =
            before.kind() == Outcome.Kind.UNKNOWN
                ? Ending.of(
                    Outcome.Kind.NOT_DONE,
                    "closed",
                    "the API has confirmed that it did nothing, and that the permit is used up; before that, "
                        + before.detail())
                : before;
        call.end(notDone.confirmedBy(closing.confirmation().orElseThrow()));
      }
      case UNFINISHED, UNKNOWN, UNANSWERED -> {
        inconclusive(closing);
        return false;
      }
    }
    call.tasks.remove(CallRecord.Task.CLOSE_PERMIT);
    call.tasks.add(CallRecord.Task.REPORT);
    call.tries = 0;
    return true;
  }

  /**
   * While the permit lives, the API still has the response, and a repeat of the request gets it.
   */
  private Ending effected(ApiRequest request, String permit, Closing closing) {
    Ending repeated = maySendAgain() ? recipients.deliver(request, permit, true) : null;
    return repeated != null && repeated.kind() == Outcome.Kind.DONE
        ? repeated
        : Recipients.done(closing.confirmation().orElseThrow());
  }

  /**
   * A call in doubt goes on asking, because the API's operator may yet find out. One whose every
   * attempt was turned away is in doubt only if the API shows that the permit was used after all.
   */
  private void inconclusive(Closing closing) {
    if (call.endedAs(Outcome.Kind.UNKNOWN)) {
      if (closing.outcome() == Closing.Outcome.UNKNOWN) {
        call.tries = Math.max(call.tries, QUICK_TRIES + 2);
      }
    } else if (closing.outcome() == Closing.Outcome.UNFINISHED
        || closing.confirmation().isPresent()) {
      call.end(
          Ending.of(
              Outcome.Kind.UNKNOWN, "used_elsewhere", "the API shows that the permit was used"));
      if (call.readOnly) {
        call.tasks.remove(CallRecord.Task.CLOSE_PERMIT);
      }
    } else if (closing.outcome() == Closing.Outcome.UNKNOWN) {
      call.tasks.remove(CallRecord.Task.CLOSE_PERMIT);
    }
  }

  /** Returns whether the decider has the report, or will never take it. */
  private boolean report() throws InterruptedException {
    OutcomeReport report = reportOf(requireNonNull(call.ending));
    try {
      try {
        send(report);
      } catch (DeciderFault fault) {
        if (fault.kind() != DeciderFault.Kind.INVALID || report.confirmation() == null) {
          throw fault;
        }
        LOG.log(
            System.Logger.Level.WARNING,
            "the decider did not accept the API's confirmation; check the policy's confirmed_by: "
                + fault.getMessage());
        send(report.withoutConfirmation());
      }
      return true;
    } catch (DeciderFault fault) {
      if (call.tries == 0) {
        LOG.log(
            System.Logger.Level.WARNING,
            "intent " + call.intent + " is not reported yet, because " + fault.getMessage());
      }
      return fault.kind() == DeciderFault.Kind.INVALID;
    }
  }

  private void send(OutcomeReport report) throws DeciderFault, InterruptedException {
    String answer =
        decider.call(
            connection -> {
              try {
                return connection.report(report);
              } catch (DeciderFault fault) {
                // The decider has a report already, perhaps this one, and takes no other.
                if (fault.kind() != DeciderFault.Kind.NOT_FOUND) {
                  throw fault;
                }
                return "";
              }
            });
    call.isMoneyKept =
        call.permit != null
            && !call.readOnly
            && (call.endedAs(Outcome.Kind.NOT_DONE) || call.endedAs(Outcome.Kind.DENIED))
            && (report.confirmation() == null || answer.startsWith("the money stays spent"));
    if (call.isMoneyKept) {
      LOG.log(
          System.Logger.Level.WARNING,
          "the call "
              + call.id
              + " was not carried out. "
              + OutcomeMessages.moneyKept(call.intent));
    }
  }

  private OutcomeReport reportOf(Ending ending) {
    String outcome =
        switch (ending.kind()) {
          case DONE -> "success";
          case FAILED -> "failure";
          case UNKNOWN -> "timeout";
          default -> call.wasAttempted ? "failure" : "not_attempted";
        };
    boolean noEffect = outcome.equals("failure") && ending.kind() != Outcome.Kind.FAILED;
    return new OutcomeReport(
        call.intent,
        call.requestId,
        outcome,
        noEffect,
        ending.kind() == Outcome.Kind.DONE ? null : Text.shorten(ending.detail()),
        ending.confirmation());
  }
}
