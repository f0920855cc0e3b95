package dev.boundpermit.decider;

import dev.boundpermit.core.decision.DecisionRef;
import dev.boundpermit.core.internal.chain.LedgerRows;
import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.decider.internal.engine.DecisionAnswer;
import dev.boundpermit.decider.internal.ledger.JsonText;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The answer to a request or a report. It is in the ledger before you have it. Immutable. */
public final class Decision {
  /** What was decided. Act on {@link #PERMITTED} alone. */
  public enum Kind {
    /**
     * Take the action once, and then report it. A retry of the request never gets this answer
     * again.
     */
    PERMITTED,
    /** Do not take the action. */
    DENIED,
    /** A person must approve first. */
    PROPOSED,
    /**
     * The action passed the checks that come before the caps, but its policy is in dry run. Nothing
     * is permitted or spent.
     */
    DRY_RUN,
    /** It is reported as done, or it is at tier 0, where it is only recorded. */
    EXECUTED,
    /** The action is reported as not done, or its outcome is unknown. */
    FAILED,
    /** It was permitted before, and is not reported yet. */
    PENDING,
    /** It was permitted before, and its report never came. It may have happened. */
    UNKNOWN;

    /** Returns its name on the wire, such as {@code dry_run}. */
    public String code() {
      return Text.lowerAscii(name());
    }
  }

  final DecisionAnswer answer;

  Decision(DecisionAnswer answer) {
    this.answer = answer;
  }

  /** Returns what was decided. */
  public Kind kind() {
    return answer.kind();
  }

  /** Returns the reason for the decision. */
  public Reason reason() {
    return answer.reason();
  }

  /**
   * Returns an explanation for people, which may be empty. Its wording may change. For {@link
   * Reason#APPROVAL_DENIED} it is the approver's comment, if there is one.
   */
  public String detail() {
    return answer.detail();
  }

  /** Returns the tier, with effects, an approval and the kill switch taken into account. */
  public int effectiveTier() {
    return (int) answer.decided().number("effective_tier");
  }

  /** Returns the request's id. */
  public UUID requestId() {
    return UUID.fromString(answer.decided().requestId());
  }

  /**
   * Returns the number of the decision's row in the ledger. Pass it to report, approve or undo the
   * action.
   */
  public long id() {
    return answer.decided().seq();
  }

  /**
   * Returns the approval that a proposed action waits for. It is {@link #id}, unless the request
   * resumed an approval that is still pending.
   */
  public OptionalLong approvalId() {
    return answer.approvalId();
  }

  /** Returns the version of the policies that decided. */
  public String policyVersion() {
    return answer.decided().string("policy_version");
  }

  /**
   * Returns until when the action can be undone. Only one at tier 1 that needed no approval can, if
   * its policy has a compensating command.
   */
  public Optional<Instant> undoUntil() {
    return answer.decided().optional("undo_until").map(Instant::parse);
  }

  /** Returns the cap or limit that the action would have exceeded, if that is why it was denied. */
  public Optional<Budget> budget() {
    return answer.decided().object("budget").map(Budget::new);
  }

  /** Returns the recipient that a permitted action must be sent to, if the policy names one. */
  public Optional<String> audience() {
    return answer.decided().optional("present_bound");
  }

  /**
   * Returns the permit, if the policy mints one. A retry that is answered {@link Kind#PENDING} gets
   * the same permit, unless it is revoked or the kill switch is on.
   */
  public Optional<String> permit() {
    return Optional.ofNullable(answer.permit());
  }

  /**
   * Tells whether an action that is {@link Kind#PENDING} must not be started now, because the kill
   * switch is on or its permit is revoked.
   */
  public boolean isWithheld() {
    return answer.isWithheld();
  }

  /** Returns the payload that was reported. */
  public Optional<Map<String, @Nullable Object>> payload() {
    return answer.latest().optional("payload_json").map(JsonText::object);
  }

  /** Returns the error that was reported. */
  public Optional<String> error() {
    return answer.latest().optional("error");
  }

  /**
   * Returns the reference to the decision's row. There is none at tier 0, for a dry run, or with no
   * issuer name.
   */
  public Optional<DecisionRef> reference() {
    return LedgerRows.verdictOf(answer.decided().members())
        .filter(verdict -> answer.issuer() != null && reason() != Reason.OBSERVE)
        .map(
            verdict ->
                DecisionRef.parse(
                    JsonWriter.compact(
                        JsonValues.members(
                            "format",
                            LedgerRows.REFERENCE_FORMAT,
                            "request_id",
                            answer.decided().requestId(),
                            "decision_digest",
                            LedgerRows.digest(answer.decided().members()),
                            "verdict",
                            verdict,
                            "issuer",
                            answer.issuer()))));
  }

  @Override
  public String toString() {
    return "Decision[" + id() + ' ' + answer.kind().code() + ' ' + reason().code() + ']';
  }
}
