package dev.boundpermit.decider.internal.engine;

import dev.boundpermit.decider.internal.ledger.GrantTally;
import dev.boundpermit.decider.internal.ledger.Proposal;
import org.jspecify.annotations.Nullable;

/**
 * The contents of an {@code Approval}: a proposal, with the related records that an approver needs.
 *
 * @param tally its grants, counted under the rules and the principals in force
 * @param usedBy the decision that used the grant, if one has
 * @param earlier the ended approval of the same action that the proposer brought along, if any
 */
public record ApprovalDetails(
    Proposal proposal,
    GrantTally tally,
    @Nullable DecisionAnswer usedBy,
    @Nullable ApprovalDetails earlier) {
  /** Returns how many characters of the ledger it holds in memory. */
  public long size() {
    return proposal.row().line().length()
        + proposal.events().stream().mapToLong(event -> event.line().length()).sum()
        + (earlier == null ? 0 : earlier.size());
  }
}
