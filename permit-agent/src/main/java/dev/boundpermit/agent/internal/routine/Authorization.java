package dev.boundpermit.agent.internal.routine;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.agent.Outcome;
import dev.boundpermit.agent.internal.decider.ApprovalStatus;
import dev.boundpermit.agent.internal.decider.Backoff;
import dev.boundpermit.agent.internal.decider.DeciderAnswer;
import dev.boundpermit.agent.internal.decider.DeciderFault;
import dev.boundpermit.agent.internal.decider.Question;
import dev.boundpermit.agent.internal.decider.RetryingDecider;
import dev.boundpermit.agent.internal.journal.CallRecord;
import dev.boundpermit.agent.internal.journal.Claim;
import dev.boundpermit.agent.internal.journal.Ending;
import dev.boundpermit.agent.internal.journal.Journal;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Gets the decider's answer to one call, and waits for a person where the decider asks for one. */
final class Authorization {
  /** How often a wait looks up to see whether the requester is still there. */
  private static final Duration LONGEST_POLL = Duration.ofSeconds(2);

  static final String WRONG_KEY = "decider_key_refused";

  /** What came of asking. */
  sealed interface Result {}

  /** The call has its intent and its permit, and has never been started. */
  record Permitted() implements Result {}

  /** The call has the permit that its key got earlier, which another process may have sent. */
  record MaybeSent() implements Result {}

  /** The call has ended, and its record says how. */
  record Ended() implements Result {}

  /**
   * The call is not decided, and the same call will go on from here.
   *
   * @param isUnasked whether it is certain that the decider has made no decision for this record
   */
  record Paused(Ending why, Duration retryAfter, boolean isUnasked) implements Result {}

  static final Paused INTERRUPTED =
      new Paused(
          Ending.of(
              Outcome.Kind.UNAVAILABLE, "interrupted", "it was interrupted before it started"),
          Duration.ZERO,
          false);

  private final Journal.Run run;
  private final CallRecord call;
  private final RetryingDecider decider;
  private final Listener listener;
  private final Backoff wait;

  /** What the requester asks now. It may differ from the record in what is not the action. */
  private final Question latest;

  private boolean isUnasked;
  private boolean wasProposedNow;
  private boolean isEarlierDecision;
  private String whyProposed = "";

  Authorization(
      Journal.Run run,
      Claim.Owned owned,
      Question latest,
      RetryingDecider decider,
      Listener listener,
      Backoff wait) {
    this.run = run;
    this.call = owned.call();
    this.latest = latest;
    this.decider = decider;
    this.listener = listener;
    this.wait = wait;
    this.isUnasked = owned.isNew();
  }

  Result obtain() {
    try {
      while (true) {
        Optional<Result> result = call.phase == CallRecord.Phase.ASKING ? ask() : awaitPerson();
        if (result.isPresent()) {
          return result.get();
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return call.phase == CallRecord.Phase.WAITING ? waiting() : INTERRUPTED;
    }
  }

  /** Tells whether the decision was made for the call's key before this journal knew of it. */
  boolean isEarlierDecision() {
    return isEarlierDecision;
  }

  private Optional<Result> ask() throws InterruptedException {
    DeciderAnswer answer;
    try {
      answer = decider.call(it -> it.decide(call.question, call.requestId, call.approval));
    } catch (DeciderFault fault) {
      if (fault.kind() == DeciderFault.Kind.INVALID) {
        return denied("invalid", String.valueOf(fault.getMessage()));
      } else if (fault.kind() == DeciderFault.Kind.CONFLICT
          && call.isRequestIdAdopted
          && isUnasked) {
        // The decider's database was replaced, and the approval's number is another action's now.
        return resume(null);
      } else if (fault.kind() == DeciderFault.Kind.CONFLICT && call.question.isKeyed()) {
        Ending reused = Ending.of(Outcome.Kind.KEY_REUSED, "key_reused", "");
        return Optional.of(new Paused(reused, Duration.ZERO, true));
      }
      isUnasked &= fault.kind() != DeciderFault.Kind.LOST;
      if (isUnasked && call.approval != 0) {
        call.phase = CallRecord.Phase.WAITING;
      }
      return Optional.of(unavailable(fault));
    }
    isUnasked = false;
    boolean isEarlier = !answer.request().equals(call.requestId);
    isEarlierDecision = isEarlier && !answer.isProposed();
    if (isEarlier && (answer.isPermitted() || answer.isOver())) {
      return Optional.of(permittedEarlier(answer));
    } else if (answer.isPermitted()) {
      return Optional.of(permitted(answer));
    } else if (answer.isProposed()) {
      call.phase = CallRecord.Phase.WAITING;
      call.isProposalShared =
          isEarlier || (call.isProposalShared && call.approval == answer.approval());
      call.approval = answer.approval();
      call.approvalReason = answer.reason();
      whyProposed = answer.detail();
      wasProposedNow = true;
      run.save(call);
      return Optional.empty();
    } else if (answer.isOver()) {
      return Optional.of(over(answer));
    } else if (answer.isTierZero()) {
      return denied(
          answer.reason(),
          "its policy is at tier 0, which checks nothing, not even the kill switch, and so runs"
              + " nothing; use tier 1 with no_undo");
    } else if (answer.decision().equals("dry_run")) {
      return denied("dry_run", "its policy is in dry run; set dry_run: false to permit it");
    }
    return denied(answer.reason(), answer.detail() + adviceOn(answer.detail()));
  }

  /** The decider does not know which of the agent's settings gave a value. */
  private String adviceOn(String denial) {
    if (denial.startsWith("presented_audience must be") && call.question.audience() != null) {
      return ", and the agent sent "
          + quote(call.question.audience())
          + "; correct its recipient's audience, which the sidecar reads from --types";
    }
    return denial.endsWith("tied to another presenter")
        ? ": the agent's private key (--key) has the thumbprint "
            + call.question.thumbprint()
            + ", which the decider does not list for this caller"
        : "";
  }

  /**
   * The key was permitted to a process with another journal, so nothing here shows that the action
   * never started. Only its permit can be used safely, since the API acts on that once.
   */
  private Result permittedEarlier(DeciderAnswer answer) {
    String earlier =
        "this key was permitted before, as intent "
            + answer.row()
            + ", to an agent with another journal";
    if (answer.isPermitted() && (answer.permit() == null || call.request == null)) {
      // Nothing is kept, so that each repeat asks the decider whether the report has come.
      return new Paused(
          Ending.of(
              Outcome.Kind.RUNNING,
              "running_elsewhere",
              earlier + ", which has not reported it yet"),
          Duration.ofSeconds(5),
          true);
    }
    call.requestId = answer.request();
    call.intent = answer.row();
    if (answer.isPermitted()) {
      call.permit = answer.permit();
      return new MaybeSent();
    }
    call.end(
        answer.decision().equals("executed")
            ? Ending.of(Outcome.Kind.DONE, "done", earlier + ", which has reported it as done")
            : Ending.of(
                Outcome.Kind.UNKNOWN,
                "used_elsewhere",
                earlier + ", and the decider has no report of its success"));
    return new Ended();
  }

  /** On {@code pending} too, this call's own record shows that the action never started. */
  private Result permitted(DeciderAnswer answer) {
    if (answer.isWithheld()) {
      call.end(Ending.of(Outcome.Kind.DENIED, "withheld", answer.detail()));
      call.tasks.add(CallRecord.Task.FIND_DECISION);
      return new Ended();
    }
    call.intent = answer.row();
    call.permit = answer.permit();
    if (answer.audience() != null && !answer.audience().equals(call.question.audience())) {
      return withdrawn(
          "present_bound",
          "its policy lets only " + quote(answer.audience()) + " carry it out, with a permit");
    } else if (!Objects.equals(latest.toolDigest(), call.question.toolDigest())) {
      return withdrawn("tool_changed", "the tool's definition has changed since it was permitted");
    }
    return new Permitted();
  }

  private Result withdrawn(String reason, String detail) {
    call.end(Ending.of(Outcome.Kind.DENIED, reason, detail));
    call.tasks.add(CallRecord.Task.REPORT);
    return new Ended();
  }

  /**
   * A request id of our own was never acted on, since our record says so. onedoor answers {@code
   * executed} to the repeat of any permitted request, and still takes its report. But a decision
   * that came from an approval can be fetched by anyone who has this caller's key.
   */
  private Result over(DeciderAnswer answer) {
    if (call.isRequestIdAdopted && !answer.decision().equals("unknown")) {
      call.end(
          Ending.of(
              Outcome.Kind.UNKNOWN,
              "used_elsewhere",
              "another program has used its approval, and has reported it as "
                  + answer.decision()));
      return new Ended();
    }
    call.intent = answer.row();
    call.end(
        Ending.of(
            Outcome.Kind.NOT_DONE,
            "decision_lost",
            "the decision that permitted it came too late"));
    if (answer.row() != 0) {
      call.tasks.add(CallRecord.Task.REPORT);
    }
    return new Ended();
  }

  private Optional<Result> awaitPerson() throws InterruptedException {
    for (boolean isFirst = true; ; isFirst = false) {
      if (!listener.isWaiting() || (!isFirst && wait.remaining().isZero())) {
        return Optional.of(waiting());
      }
      Duration poll = Collections.min(List.of(wait.remaining(), LONGEST_POLL));
      ApprovalStatus status;
      try {
        status = decider.call(it -> it.approval(call.approval, poll));
      } catch (DeciderFault fault) {
        if (fault.kind() != DeciderFault.Kind.NOT_FOUND) {
          return Optional.of(unavailable(fault));
        }
        // onedoor shows no approval to its proposer, so only resuming one shows where it stands.
        return wasProposedNow ? Optional.of(waiting()) : resume(null);
      }
      if (status.hasLapsed() && (wasProposedNow || !isFirst || call.key != null)) {
        return denied(
            "approval_" + status.state(), "approval " + call.approval + " is " + status.state());
      } else if (!status.isPending()) {
        // A decider that keeps proposing what it shows as answered must not be asked without end.
        if (wasProposedNow && isFirst && !wait.pause(Duration.ZERO)) {
          return Optional.of(waiting());
        }
        return listener.isWaiting() ? resume(ownUse(status)) : Optional.of(waiting());
      }
    }
  }

  /** A decision that another journal may act on is not adopted, but asked for by its key. */
  private @Nullable UUID ownUse(ApprovalStatus status) {
    UUID usedBy = status.usedBy();
    return usedBy == null || call.isProposalShared || call.hasSameKey(usedBy) ? null : usedBy;
  }

  /**
   * @param usedBy the request that an approver's shortcut has decided already
   */
  private Optional<Result> resume(@Nullable UUID usedBy) {
    call.phase = CallRecord.Phase.ASKING;
    call.isRequestIdAdopted = usedBy != null;
    isUnasked = true;
    if (usedBy == null) {
      call.question = latest;
      call.requestId = call.newRequestId();
    } else {
      call.requestId = usedBy;
    }
    run.save(call);
    return Optional.empty();
  }

  private Optional<Result> denied(String reason, String detail) {
    call.end(Ending.of(Outcome.Kind.DENIED, reason, detail));
    return Optional.of(new Ended());
  }

  private Result waiting() {
    return new Paused(
        Ending.of(Outcome.Kind.WAITING, call.approvalReason, whyProposed), Duration.ZERO, false);
  }

  private Result unavailable(DeciderFault fault) {
    return new Paused(
        Ending.of(
            Outcome.Kind.UNAVAILABLE,
            fault.kind() == DeciderFault.Kind.WRONG_KEY ? WRONG_KEY : "decider_unavailable",
            "nothing was done, because " + fault.getMessage()),
        fault.retryAfter(),
        isUnasked && call.approval == 0);
  }
}
