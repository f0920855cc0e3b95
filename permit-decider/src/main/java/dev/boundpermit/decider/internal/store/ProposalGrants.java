package dev.boundpermit.decider.internal.store;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.decider.Approval;
import dev.boundpermit.decider.DeciderException;
import dev.boundpermit.decider.internal.ledger.ActorIdentity;
import dev.boundpermit.decider.internal.ledger.GrantTally;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.ledger.Proposal;
import dev.boundpermit.decider.internal.ledger.RequestedAction;
import dev.boundpermit.decider.internal.policy.ApprovalRule;
import dev.boundpermit.decider.internal.policy.Quorum;
import dev.boundpermit.decider.internal.policy.Rules;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Records grants, and keeps each proposal's state in step with them. A proposal is granted for just
 * as long as its grants are enough under the rules and the principals in force.
 */
public record ProposalGrants(DeciderTransaction transaction, Rules rules) {
  public static ProposalGrants inForce(DeciderTransaction transaction) throws SQLException {
    return new ProposalGrants(transaction, transaction.rules());
  }

  public GrantTally tally(Proposal proposal) throws SQLException {
    List<Quorum> needs =
        rules
            .rule(proposal.row().string("action_type"))
            .filter(rule -> !rule.approval().isEmpty())
            .map(
                rule ->
                    ApprovalRule.quorums(
                        rule.approvalFor(RequestedAction.recorded(proposal.row()).params())))
            .orElse(List.of());
    return new GrantTally(needs, proposal.grants(), transaction.principals());
  }

  /** Adds one grant, and returns the proposal's row. */
  @CanIgnoreReturnValue
  public LedgerRow grant(long id, ActorIdentity by, @Nullable String comment) throws SQLException {
    Proposal proposal = new ProposalTable(transaction).stillOpen(id);
    GrantTally tally = tally(proposal);
    GrantTally.Grant grant = new GrantTally.Grant(transaction.nextSeq(), by);
    if (proposal.row().caller().equals(by.name())) {
      throw new DeciderFailure(
          by.isPrincipal() ? DeciderException.Kind.FORBIDDEN : DeciderException.Kind.CONFLICT,
          "whoever proposed an action cannot approve it",
          null);
    } else if (!tally.counts(grant)) {
      throw DeciderFailure.forbidden(
          "approval "
              + proposal.id()
              + " needs "
              + tally.needs().stream().map(Quorum::inWords).collect(Collectors.joining(", and "))
              + switch (by.kind()) {
                case NAMED ->
                    "; a name that is only typed is not a principal, so grant it with a principal's key";
                case ADMIN_KEY -> "; an admin key belongs to no group";
                case PRINCIPAL -> "; " + by.name() + " is not one of them";
              });
    } else if (proposal.state() != Approval.State.PENDING) {
      throw ProposalTable.notPending(proposal);
    } else if (tally.repeats(grant)) {
      throw DeciderFailure.conflict(
          (by.isPrincipal()
                  ? by.name() + " has granted approval " + proposal.id() + " already"
                  : "an admin key has granted approval "
                      + proposal.id()
                      + " already, and all admin keys count as one approver")
              + "; it still needs "
              + tally.missing());
    }
    record(
        proposal,
        tally.with(grant).isEnough(),
        by.with(
            JsonValues.members(
                "answer",
                Approval.State.GRANTED.code(),
                "comment",
                comment,
                "groups",
                transaction
                    .principals()
                    .author(by, grant.seq())
                    .map(principal -> List.copyOf(principal.settings().groups()))
                    .orElse(null))));
    return proposal.row();
  }

  /**
   * Writes a row for each proposal whose state changes, now that the rules or the principals have.
   */
  public void recountAll() throws SQLException {
    for (long id :
        transaction
            .sql()
            .list(
                "SELECT seq FROM boundpermit_approval WHERE EXISTS (SELECT 1 FROM boundpermit_approval_event WHERE approval_seq = boundpermit_approval.seq) ORDER BY seq",
                row -> row.getLong(1))) {
      Proposal proposal = new ProposalTable(transaction).find(id).orElse(null);
      if (proposal != null && !Proposal.isFinal(proposal.state())) {
        boolean isEnough = tally(proposal).isEnough();
        if (isEnough != (proposal.state() == Approval.State.GRANTED)) {
          record(proposal, isEnough, JsonValues.members("answer", "recounted"));
        }
      }
    }
  }

  private void record(Proposal proposal, boolean isEnough, Map<String, @Nullable Object> members)
      throws SQLException {
    members.put("state", (isEnough ? Approval.State.GRANTED : Approval.State.PENDING).code());
    new ProposalTable(transaction).record(proposal.row(), members);
    transaction.change(
        "UPDATE boundpermit_approval SET granted = ? WHERE seq = ?",
        isEnough ? 1 : 0,
        proposal.id());
  }
}
