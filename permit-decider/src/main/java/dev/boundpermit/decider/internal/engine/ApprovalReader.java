package dev.boundpermit.decider.internal.engine;

import dev.boundpermit.decider.Approval;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.ledger.Proposal;
import dev.boundpermit.decider.internal.store.DeciderFailure;
import dev.boundpermit.decider.internal.store.DeciderTransaction;
import dev.boundpermit.decider.internal.store.ProposalGrants;
import dev.boundpermit.decider.internal.store.ProposalTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads approvals, each with the decision that used it and the approval that came before it. */
public record ApprovalReader(DeciderTransaction transaction, @Nullable String issuer) {
  private static final int MOST_IN_A_PAGE = 1000;
  private static final int BYTES_IN_A_PAGE = 4 * 1024 * 1024;

  /** Returns one page of the pending approvals with a lower id, the newest first. */
  public List<ApprovalDetails> pendingBefore(long id, int most) throws SQLException {
    ProposalTable proposals = new ProposalTable(transaction);
    List<ApprovalDetails> page = new ArrayList<>();
    long bytes = 0;
    for (long seq : proposals.pending(0, id, Math.min(Math.max(0, most), MOST_IN_A_PAGE))) {
      Optional<Proposal> proposal = proposals.find(seq);
      if (proposal.isPresent() && proposal.get().state() == Approval.State.PENDING) {
        ApprovalDetails approval = withEarlier(proposal.get());
        page.add(approval);
        bytes += approval.size();
      }
      if (bytes > BYTES_IN_A_PAGE) {
        break;
      }
    }
    return page;
  }

  public ApprovalDetails get(long id) throws SQLException {
    return withEarlier(existing(id));
  }

  /** Returns an approval only if this caller proposed it. */
  public ApprovalDetails get(CallerIdentity proposer, long id) throws SQLException {
    return withEarlier(new ProposalTable(transaction).of(proposer.current(transaction).name(), id));
  }

  private Proposal existing(long id) throws SQLException {
    return new ProposalTable(transaction)
        .find(id)
        .orElseThrow(() -> DeciderFailure.notFound("there is no approval " + id));
  }

  private ApprovalDetails withEarlier(Proposal proposal) throws SQLException {
    long earlier = proposal.row().number("earlier_approval_id");
    return approval(proposal, earlier == 0 ? null : approval(existing(earlier), null));
  }

  private ApprovalDetails approval(Proposal proposal, @Nullable ApprovalDetails earlier)
      throws SQLException {
    LedgerRow use = proposal.use().orElse(null);
    return new ApprovalDetails(
        proposal,
        ProposalGrants.inForce(transaction).tally(proposal),
        use == null ? null : new RepeatedRequests(transaction, issuer).withoutPermit(use),
        earlier);
  }
}
