package dev.boundpermit.agent;

import dev.boundpermit.agent.internal.journal.Ending;
import dev.boundpermit.agent.internal.routine.CallResult;
import dev.boundpermit.agent.internal.routine.OutcomeMessages;
import dev.boundpermit.core.Response;
import dev.boundpermit.core.internal.text.Text;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;

/** What came of a call. Immutable. */
public final class Outcome {
  /** What is known. */
  public enum Kind {
    /** The action was carried out. */
    DONE,
    /** The tool or the API answered with an error. It may have had an effect before it failed. */
    FAILED,
    /** The action was permitted, and was not carried out. A new call is safe. */
    NOT_DONE,
    /** The action may have been carried out. The same call will not run it again. */
    UNKNOWN,
    /** The action was not permitted, and nothing was done. */
    DENIED,
    /** A person must approve first. The same call, sent again, goes on from here. */
    WAITING,
    /** The same call is still running. Sent again later, it gets that call's outcome. */
    RUNNING,
    /** The decider or the journal could not be used. Send the same call again. */
    UNAVAILABLE,
    /** The idempotency key was used for another action. This call did nothing. */
    KEY_REUSED;

    /** Returns its name on the wire, such as {@code not_done}. */
    public String code() {
      return Text.lowerAscii(name());
    }
  }

  private final CallResult call;
  private final Ending ending;

  Outcome(CallResult call) {
    this.call = call;
    this.ending = call.ending();
  }

  /** Returns what is known. */
  public Kind kind() {
    return ending.kind();
  }

  /** Returns a fixed word for the cause. For a denial or a wait, it is the decider's reason. */
  public String reason() {
    return ending.reason();
  }

  /** Returns the cause in words, on one line. Its wording may change. */
  public String detail() {
    return ending.detail();
  }

  /**
   * Returns what happened and what to do next, in sentences that a model or a person can act on.
   */
  public String message() {
    return OutcomeMessages.of(call);
  }

  /** Returns the tool's answer, if it gave one. */
  public Optional<String> result() {
    return Optional.ofNullable(ending.result());
  }

  /**
   * Returns what the tool threw. Only the call that ran the tool has it, and a repeat has its text
   * in {@link #result}.
   */
  public Optional<Exception> exception() {
    return Optional.ofNullable(call.thrown());
  }

  /**
   * Returns the API's response, if it agrees with this outcome. An action can be {@code DONE} with
   * no response, if that was lost and the API later confirmed the action.
   */
  public Optional<Response> response() {
    return Optional.ofNullable(ending.response());
  }

  /** Returns the API's signed confirmation of this outcome, which has been checked. */
  public Optional<String> confirmation() {
    return Optional.ofNullable(ending.confirmation());
  }

  /** Returns the API's own id for the action, as its confirmation gives it. */
  public Optional<String> actionId() {
    return Optional.ofNullable(ending.actionId());
  }

  /** Returns the approval that the call waits for, or waited for. */
  public OptionalLong approvalId() {
    return call.approval() == 0 ? OptionalLong.empty() : OptionalLong.of(call.approval());
  }

  /** Returns how long to wait before you send the same call again, if that could help. */
  public Optional<Duration> retryAfter() {
    return Optional.ofNullable(call.retryAfter());
  }

  /** Tells whether this is the outcome of an earlier call, which this one repeated. */
  public boolean isRepeat() {
    return call.isRepeat();
  }

  /** Returns the call's id in the journal. Repeats of a call share it. */
  public String callId() {
    return call.id();
  }

  @Override
  public String toString() {
    return kind().code() + ": " + detail();
  }
}
