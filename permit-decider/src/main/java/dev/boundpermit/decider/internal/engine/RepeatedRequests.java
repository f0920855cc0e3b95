package dev.boundpermit.decider.internal.engine;

import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.Reason;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.ledger.Proposal;
import dev.boundpermit.decider.internal.ledger.RequestedAction;
import dev.boundpermit.decider.internal.store.DeciderFailure;
import dev.boundpermit.decider.internal.store.DeciderTransaction;
import dev.boundpermit.decider.internal.store.IntentTable;
import dev.boundpermit.decider.internal.store.ProposalTable;
import dev.boundpermit.decider.internal.store.RequestTable;
import dev.boundpermit.decider.internal.store.RevocationTable;
import java.sql.SQLException;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Answers a retry, which is a request whose id was decided before, with the current state of that
 * decision. It changes nothing.
 */
record RepeatedRequests(DeciderTransaction transaction, @Nullable String issuer) {
  /**
   * Returns a supplier of the answer, so that the rows are parsed after the transaction has ended.
   */
  Supplier<DecisionAnswer> answer(
      RequestedAction request, String fingerprint, RequestTable.KnownRequest known)
      throws SQLException {
    if (!known.fingerprint().equals(fingerprint)) {
      throw DeciderFailure.conflict(
          "the request id " + request.id() + " was used for another action, or by another caller");
    }
    LedgerRow decided = transaction.row(known.decision());
    Optional<Proposal> resumed = new ProposalTable(transaction).resumedBy(request, fingerprint);
    Supplier<DecisionAnswer> currentAnswer = currentAnswer(decided, known, true);
    return () ->
        resumed
            .map(proposal -> withApprovalState(currentAnswer.get(), proposal))
            .orElseGet(currentAnswer);
  }

  DecisionAnswer withoutPermit(LedgerRow decided) throws SQLException {
    return currentAnswer(decided, new RequestTable(transaction).of(decided), false).get();
  }

  private Supplier<DecisionAnswer> currentAnswer(
      LedgerRow decided, RequestTable.KnownRequest known, boolean mayHavePermit)
      throws SQLException {
    if (known.result() != 0) {
      LedgerRow result = transaction.row(known.result());
      return () -> DecisionAnswer.later(decided, result, issuer);
    }
    String permit = new IntentTable(transaction).pending(decided.seq()).orElse(null);
    if (permit == null) {
      return () ->
          decided.is(LedgerRow.Kind.EXEC_INTENT)
              ? DecisionAnswer.first(decided, null, issuer)
                  .as(Decision.Kind.UNKNOWN, "it was permitted, and no report came within an hour")
              : DecisionAnswer.first(decided, null, issuer);
    }
    String withheld = whyWithheld(decided.seq(), !permit.isEmpty());
    String given = mayHavePermit && !permit.isEmpty() && withheld.isEmpty() ? permit : null;
    return () ->
        DecisionAnswer.first(decided, given, issuer)
            .as(Decision.Kind.PENDING, "it was permitted, and is not reported yet" + withheld)
            .withheld(!withheld.isEmpty());
  }

  private String whyWithheld(long intent, boolean hasPermit) throws SQLException {
    if (transaction.killSwitch()) {
      return hasPermit
          ? "; its permit is withheld, because the kill switch is on"
          : "; it must not be started, because the kill switch is on";
    }
    return hasPermit && new RevocationTable(transaction).isRevoked(intent)
        ? "; its permit is revoked"
        : "";
  }

  /**
   * Adds the approval's current state to the answer. Without it, a proposer that retries with the
   * old request id would wait for ever.
   */
  private static DecisionAnswer withApprovalState(DecisionAnswer first, Proposal proposal) {
    if (first.approvalId().orElse(0) != proposal.id()) {
      return first;
    }
    return switch (proposal.state()) {
      case PENDING -> first;
      case DENIED -> first.as(Reason.APPROVAL_DENIED, proposal.denial());
      case GRANTED, EXPIRED, CANCELLED, USED ->
          first.as(
              Decision.Kind.PROPOSED,
              "approval "
                  + proposal.id()
                  + " is "
                  + proposal.state().code()
                  + ", but this request id keeps its first answer: send a new one");
    };
  }
}
