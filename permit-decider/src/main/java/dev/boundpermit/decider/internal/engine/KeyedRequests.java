package dev.boundpermit.decider.internal.engine;

import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.ledger.Proposal;
import dev.boundpermit.decider.internal.ledger.RequestedAction;
import dev.boundpermit.decider.internal.store.DeciderFailure;
import dev.boundpermit.decider.internal.store.DeciderTransaction;
import dev.boundpermit.decider.internal.store.ProposalTable;
import dev.boundpermit.decider.internal.store.RequestTable;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Finds the decision that a caller already has under an idempotency key, so that an agent which has
 * lost its own record gets no second permit. The start of a request's id stands for the key. The
 * rest is random, so the agent can tell its own lost answer from another process's decision.
 */
record KeyedRequests(DeciderTransaction transaction) {
  private static final Duration KEPT = Duration.ofHours(24);

  /** Other callers may use the same key, and their rows are read while the ledger is locked. */
  private static final int MOST_READ = 1000;

  /** Returns the request that this one repeats, or nothing if this one is to be decided. */
  Optional<RequestTable.KnownRequest> repeatedBy(RequestedAction request, String caller)
      throws SQLException {
    List<RequestTable.KnownRequest> latest =
        new RequestTable(transaction).withSameStart(request.id(), MOST_READ);
    LedgerRow row = null;
    for (RequestTable.KnownRequest known : latest) {
      row = transaction.row(known.decision());
      if (row.caller().equals(caller)) {
        return standing(request, known, row);
      }
    }
    if (row != null && latest.size() == MOST_READ && isRecent(row)) {
      throw DeciderFailure.conflict("other callers have used this key too often today");
    }
    return Optional.empty();
  }

  /** A proposal holds its key while it is open, and leads on to the decision that used it. */
  private Optional<RequestTable.KnownRequest> standing(
      RequestedAction request, RequestTable.KnownRequest known, LedgerRow row) throws SQLException {
    long approval = DecisionAnswer.first(row, null, null).approvalId().orElse(0);
    Proposal proposal =
        approval == 0 ? null : new ProposalTable(transaction).find(approval).orElse(null);
    if (proposal == null) {
      return Optional.of(known).filter(it -> isRecent(row));
    }
    LedgerRow use = proposal.use().orElse(null);
    if (use != null) {
      return Optional.of(new RequestTable(transaction).of(use)).filter(it -> isRecent(use));
    }
    boolean holdsKey = isRecent(row) || !Proposal.isFinal(proposal.state());
    return Optional.of(known).filter(it -> holdsKey && request.approval() != approval);
  }

  private boolean isRecent(LedgerRow row) {
    return transaction.now().isBefore(row.createdAt().plus(KEPT));
  }
}
