package dev.boundpermit.decider.internal.ledger;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.decider.Approval;
import dev.boundpermit.decider.internal.policy.Rule;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The part of {@link LedgerReplay} that checks that each approved action had its grants. */
public final class ProposalReplay {
  /**
   * A proposal that no row has ended.
   *
   * @param mayBeMissingFromTable true in format version 1, which removed an expired proposal from
   *     its table without writing a row
   */
  public record OpenProposal(
      String fingerprint,
      Instant expiry,
      List<GrantTally.Grant> grants,
      boolean granted,
      boolean mayBeMissingFromTable) {}

  private final Map<Long, OpenProposal> open = new HashMap<>();

  Map<Long, OpenProposal> open() {
    return Collections.unmodifiableMap(open);
  }

  void decision(LedgerRow row, PrincipalDirectory principals) {
    long id = row.number("resumes_audit_id");
    if (id != 0) {
      use(row, id, principals);
    } else if (row.is(LedgerRow.Kind.EXEC_INTENT) && row.number("nominal_tier") == Rule.CONFIRM) {
      throw new FormatException("it permits an action at tier 3, and no earlier grant covers it");
    }
    if (Proposal.isOpenedBy(row)) {
      open.put(
          row.seq(),
          new OpenProposal(
              RequestedAction.recorded(row).fingerprint(row.caller()),
              Proposal.expiry(row),
              List.of(),
              false,
              row.isFirstFormat()));
    }
  }

  /**
   * Applies an event. One to a proposal that has ended is ignored, so that it cannot justify a
   * later use.
   */
  void event(LedgerRow row) {
    Approval.State state = Proposal.stateAfter(row);
    OpenProposal before = open.remove(row.number("parent_id"));
    if (before != null && !Proposal.isFinal(state)) {
      List<GrantTally.Grant> grants = new ArrayList<>(before.grants());
      if (Proposal.isGrant(row)) {
        grants.add(GrantTally.Grant.recorded(row));
      }
      open.put(
          row.number("parent_id"),
          new OpenProposal(
              before.fingerprint(),
              before.expiry(),
              grants,
              state == Approval.State.GRANTED,
              before.mayBeMissingFromTable()));
    }
  }

  private void use(LedgerRow row, long id, PrincipalDirectory principals) {
    OpenProposal proposal = open.remove(id);
    if (proposal == null
        || !proposal.granted()
        || !row.createdAt().isBefore(proposal.expiry())
        || !proposal.fingerprint().equals(CallerText.fingerprint(row))) {
      throw new FormatException(
          "it uses approval "
              + id
              + ", and no earlier grant covers it: there is none for this caller and action that is still unused, unexpired and not taken back");
    } else if (principals.hasEndedAsAgent(row.caller(), id)) {
      throw new FormatException("it uses approval " + id + ", whose proposer had been removed");
    } else if (!new GrantTally(GrantTally.needs(row), proposal.grants(), principals).isEnough()) {
      throw new FormatException(
          "it uses approval " + id + ", which too few entitled approvers have granted");
    }
  }
}
