package dev.boundpermit.decider.proof;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.decider.internal.ledger.CallerText;
import dev.boundpermit.decider.internal.ledger.IntentRows;
import dev.boundpermit.decider.internal.ledger.JsonText;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.ledger.Proposal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a decision's evidence, each in the part that it gives itself.
 *
 * @param proposal the decision itself, if it opens the proposal
 * @param events the answers to the proposal, the oldest first
 */
record DecisionRows(
    LedgerRow decision,
    @Nullable LedgerRow proposal,
    List<LedgerRow> events,
    @Nullable LedgerRow report,
    @Nullable LedgerRow release,
    @Nullable LedgerRow ratification) {

  /** Throws unless every row belongs to this decision, and no part is there twice. */
  static DecisionRows of(long seq, List<LedgerRow> rows) {
    for (int i = 1; i < rows.size(); i++) {
      if (rows.get(i).seq() <= rows.get(i - 1).seq()) {
        throw new FormatException("its rows are out of order, or one is there twice");
      }
    }
    List<LedgerRow> left = new ArrayList<>(rows);
    LedgerRow decision = take(left, row -> row.seq() == seq && row.isDecision());
    if (decision == null) {
      throw new FormatException("it lacks the row of decision " + seq);
    }
    long id = Proposal.idIn(decision);
    LedgerRow proposal =
        id == seq ? decision : take(left, row -> row.seq() == id && Proposal.isOpenedBy(row));
    if (id != 0 && proposal == null) {
      throw new FormatException("it lacks proposal " + id + ", which the decision names");
    }
    List<LedgerRow> events =
        left.stream()
            .filter(row -> proposal != null && follows(row, LedgerRow.Kind.APPROVAL, proposal))
            .toList();
    left.removeAll(events);
    DecisionRows sorted =
        new DecisionRows(
            decision,
            proposal,
            events,
            take(left, row -> follows(row, LedgerRow.Kind.EXEC_RESULT, decision)),
            take(left, row -> follows(row, LedgerRow.Kind.RESERVATION_RELEASED, decision)),
            take(left, row -> row.is(LedgerRow.Kind.RATIFICATION) && row.seq() < seq));
    if (!left.isEmpty()) {
      throw new FormatException("row " + left.get(0).seq() + " is not part of decision " + seq);
    }
    return sorted;
  }

  private static boolean follows(LedgerRow row, LedgerRow.Kind kind, LedgerRow parent) {
    return row.is(kind)
        && row.number("parent_id") == parent.seq()
        && row.requestId().equals(parent.requestId());
  }

  private static @Nullable LedgerRow take(List<LedgerRow> rows, Predicate<LedgerRow> wanted) {
    LedgerRow found = rows.stream().filter(wanted).findFirst().orElse(null);
    rows.remove(found);
    return found;
  }

  boolean isPermitted() {
    return decision.is(LedgerRow.Kind.EXEC_INTENT);
  }

  /** Tells whether the report is the one that an admin's release writes, and not the agent's. */
  boolean isClosedByAdmin() {
    return report != null && report.string("detail").equals(IntentRows.CLOSED_BY_ADMIN);
  }

  String actionType() {
    return decision.string("action_type");
  }

  /** Returns the action's parameters, unless the row has kept only their start. */
  Optional<Map<String, @Nullable Object>> params() {
    return CallerText.isCut(decision, "params_json")
        ? Optional.empty()
        : Optional.of(JsonText.object(decision.string("params_json")));
  }
}
