package dev.boundpermit.decider;

import java.util.List;
import java.util.Optional;

/**
 * A proposal, and what the ledger says has become of it.
 *
 * @param events the rows that answer, end or use it, the oldest first
 */
record Proposal(Row row, Approval.State state, List<Row> events) {
  /** A row that repeats a pending proposal says proposed too, but opens none. */
  static boolean isOpenedBy(Row row) {
    return row.is(Row.Kind.DECISION)
        && row.string("decision").equals(Decision.Kind.PROPOSED.code())
        && !row.has("approval_id");
  }

  /** Returns the state into which one of its events puts a proposal. */
  static Approval.State stateAfter(Row event) {
    return event.is(Row.Kind.APPROVAL)
        ? Inputs.constant(Approval.State.class, event.string("answer"))
        : Approval.State.USED;
  }

  long id() {
    return row.seq();
  }

  /** Returns the grants and the denials. */
  List<Approval.Answer> answers() {
    return events.stream()
        .filter(
            event ->
                stateAfter(event) == Approval.State.GRANTED
                    || stateAfter(event) == Approval.State.DENIED)
        .map(Approval.Answer::new)
        .toList();
  }

  /** Returns the decision that used it up. */
  Optional<Row> use() {
    return events.stream().filter(event -> stateAfter(event) == Approval.State.USED).findFirst();
  }

  /** Returns what the proposer is told of a denial: the approver's comment, if there is one. */
  String denial() {
    return answers().stream()
        .filter(answer -> !answer.granted())
        .findFirst()
        .flatMap(Approval.Answer::comment)
        .orElse("approval " + id() + " was denied");
  }
}
