package dev.boundpermit.decider.internal.ledger;

import dev.boundpermit.decider.Approval;
import dev.boundpermit.decider.Decision;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * An action that was proposed for a person's approval, and its state according to the ledger.
 *
 * @param events the rows that answer, recount, end or use it, the oldest first
 */
public record Proposal(LedgerRow row, Approval.State state, List<LedgerRow> events) {
  /** How long a proposal lives if no entry of {@code approval} says otherwise. */
  private static final Duration USUAL_LIFETIME = Duration.ofHours(1);

  /** Returns when a proposal expires, whether it is granted or not. */
  public static Instant expiry(LedgerRow proposal) {
    return proposal.has("expires_at")
        ? proposal.fields().instant("expires_at")
        : proposal.createdAt().plus(USUAL_LIFETIME);
  }

  /** Tells whether an event is someone's grant, which may not be enough by itself. */
  public static boolean isGrant(LedgerRow event) {
    return isAnswer(event, Approval.State.GRANTED);
  }

  private static boolean isAnswer(LedgerRow event, Approval.State answer) {
    return event.is(LedgerRow.Kind.APPROVAL) && event.string("answer").equals(answer.code());
  }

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

  /** Returns the id of the proposal that a decision opens, uses or names, or 0. */
  public static long idIn(LedgerRow decision) {
    return isOpenedBy(decision)
        ? decision.seq()
        : Stream.of("resumes_audit_id", "approval_id", "earlier_approval_id")
            .mapToLong(decision::number)
            .max()
            .orElseThrow();
  }

  /** Returns the state into which one of its events puts a proposal. */
  public static Approval.State stateAfter(LedgerRow event) {
    return event.is(LedgerRow.Kind.APPROVAL)
        ? EnumCodes.constant(
            Approval.State.class, event.optional("state").orElse(event.string("answer")))
        : Approval.State.USED;
  }

  public long id() {
    return row.seq();
  }

  /** Returns the grants and the denials. */
  public List<LedgerRow> answers() {
    return events.stream()
        .filter(event -> isGrant(event) || isAnswer(event, Approval.State.DENIED))
        .toList();
  }

  public List<GrantTally.Grant> grants() {
    return events.stream().filter(Proposal::isGrant).map(GrantTally.Grant::recorded).toList();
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
