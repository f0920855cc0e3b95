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

/** Says how a request that was decided earlier stands now. It changes nothing. */
record RepeatedRequests(DeciderTransaction transaction, @Nullable String issuer) {
  /** Answers a request whose id was seen before. Rows are parsed later, after the transaction. */
  Supplier<DecisionAnswer> answer(
      RequestedAction request, String fingerprint, RequestTable.KnownRequest seen)
      throws SQLException {
    if (!seen.fingerprint().equals(fingerprint)) {
      throw DeciderFailure.conflict(
          "the request id " + request.id() + " was used for another action, or by another caller");
    }
    LedgerRow decided = transaction.row(seen.decision());
    Optional<Proposal> resumed = new ProposalTable(transaction).resumedBy(request, fingerprint);
    Supplier<DecisionAnswer> standing = standing(decided, seen, true);
    return () -> resumed.map(proposal -> withNews(standing.get(), proposal)).orElseGet(standing);
  }

  DecisionAnswer withoutPermit(LedgerRow decided) throws SQLException {
    return standing(decided, new RequestTable(transaction).of(decided), false).get();
  }

  private Supplier<DecisionAnswer> standing(
      LedgerRow decided, RequestTable.KnownRequest seen, boolean mayHavePermit)
      throws SQLException {
    if (seen.result() != 0) {
      LedgerRow result = transaction.row(seen.result());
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
    String withheld = permit.isEmpty() ? "" : whyWithheld(decided.seq());
    String given = mayHavePermit && !permit.isEmpty() && withheld.isEmpty() ? permit : null;
    return () ->
        DecisionAnswer.first(decided, given, issuer)
            .as(Decision.Kind.PENDING, "it was permitted, and is not reported yet" + withheld);
  }

  private String whyWithheld(long intent) throws SQLException {
    if (transaction.killSwitch()) {
      return "; its permit is withheld, because the kill switch is on";
    }
    return new RevocationTable(transaction).isRevoked(intent) ? "; its permit is revoked" : "";
  }

  /** A proposer who resumes under the old request id would otherwise wait for ever. */
  private static DecisionAnswer withNews(DecisionAnswer first, Proposal proposal) {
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
