package dev.boundpermit.decider.internal.ledger;

import dev.boundpermit.decider.Approval;
import dev.boundpermit.decider.Decision;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * An action that was proposed for a person's approval, and its state according to the ledger.
 *
 * @param events the rows that answer, end or use it, the oldest first
 */
public record Proposal(LedgerRow row, Approval.State state, List<LedgerRow> events) {
  /** A proposal expires this long after it is made, whether it is granted or not. */
  public static final Duration LIFETIME = Duration.ofHours(1);

  public static boolean isFinal(Approval.State state) {
    return state != Approval.State.PENDING && state != Approval.State.GRANTED;
  }

  /**
   * Tells whether a row opens a proposal. A request that names a pending proposal is also answered
   * "proposed", but opens no new one.
   */
  public static boolean isOpenedBy(LedgerRow row) {
    return row.is(LedgerRow.Kind.DECISION)
        && row.string("decision").equals(Decision.Kind.PROPOSED.code())
        && !row.has("approval_id");
  }

  /** Returns the state into which one of its events puts a proposal. */
  public static Approval.State stateAfter(LedgerRow event) {
    return event.is(LedgerRow.Kind.APPROVAL)
        ? EnumCodes.constant(Approval.State.class, event.string("answer"))
        : Approval.State.USED;
  }

  public long id() {
    return row.seq();
  }

  /** Returns the grants and the denials. */
  public List<LedgerRow> answers() {
    return events.stream()
        .filter(
            event ->
                stateAfter(event) == Approval.State.GRANTED
                    || stateAfter(event) == Approval.State.DENIED)
        .toList();
  }

  /** Returns the decision that used it up. */
  public Optional<LedgerRow> use() {
    return events.stream().filter(event -> stateAfter(event) == Approval.State.USED).findFirst();
  }

  /** Returns what the proposer is told of a denial: the approver's comment, if there is one. */
  public String denial() {
    return answers().stream()
        .filter(answer -> stateAfter(answer) == Approval.State.DENIED)
        .findFirst()
        .flatMap(answer -> answer.optional("comment"))
        .orElse("approval " + id() + " was denied");
  }
}
