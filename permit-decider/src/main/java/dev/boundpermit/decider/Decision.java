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
    /** Take the action, once, and report it. No request id is answered so twice. */
    PERMITTED,
    /** Do not. */
    DENIED,
    /** A person must approve first. */
    PROPOSED,
    /** It would have gone on to the caps, but the policy only rehearses. */
    DRY_RUN,
    /** It is reported as done, or it is at tier 0, where it is only recorded. */
    EXECUTED,
    /** It is reported as not done, or as in doubt. */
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

  /** Returns why. */
  public Reason reason() {
    return answer.reason();
  }

  /**
   * Returns a sentence for people, or nothing. Its wording may change. For {@link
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
   * Returns the number of the decision's row in the ledger. A report, an approval and an undo name
   * it.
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
   * Returns until when the action can be undone. Only one at tier 1 that needed no approval can.
   */
  public Optional<Instant> undoUntil() {
    return answer.decided().optional("undo_until").map(Instant::parse);
  }

  /** Returns the cap that denied it. */
  public Optional<Budget> budget() {
    return answer.decided().object("budget").map(Budget::new);
  }

  /** Returns to whom a permitted action must be presented. */
  public Optional<String> audience() {
    return answer.decided().optional("present_bound");
  }

  /**
   * Returns the permit, where the policy mints one. A repeat that is {@link Kind#PENDING} has it
   * too, unless it is revoked or the kill switch is on.
   */
  public Optional<String> permit() {
    return Optional.ofNullable(answer.permit());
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
