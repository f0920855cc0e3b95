package dev.boundpermit.decider.internal.engine;

import dev.boundpermit.decider.internal.ledger.ActorIdentity;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.ledger.RequestedAction;
import dev.boundpermit.decider.internal.store.DeciderTransaction;
import dev.boundpermit.decider.internal.store.ProposalGrants;
import java.sql.SQLException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Grants a proposal and decides its action again, in one transaction, on the proposer's behalf. If
 * it needs more grants, that decision says that it is still pending.
 */
public record ApproveOperation(DeciderTransaction transaction, PermitMinter minter) {
  public Supplier<DecisionAnswer> run(long id, ActorIdentity by, @Nullable String comment)
      throws SQLException {
    LedgerRow proposal = ProposalGrants.inForce(transaction).grant(id, by, comment);
    return new DecideOperation(
            minter,
            transaction.rules(),
            proposer(proposal),
            RequestedAction.askedAgain(proposal, id),
            null,
            null)
        .run(transaction);
  }

  /**
   * Rebuilds the caller from the proposal's row. If it could not have had a permit when it
   * proposed, it gets none now, even if the rules have since begun to mint one. Otherwise it may
   * name the row's presenter, which was checked when the row was written. Format version 1 did not
   * check that.
   */
  private static CallerIdentity proposer(LedgerRow proposal) {
    CallerIdentity caller = CallerIdentity.named(proposal.caller());
    if (proposal.has("no_permit")) {
      return caller.withNoPermits();
    }
    return proposal.isFirstFormat() ? caller : caller.asGateway();
  }
}
