package dev.boundpermit.decider.proof;

import dev.boundpermit.decider.Actor;
import dev.boundpermit.decider.internal.ledger.ActorIdentity;
import dev.boundpermit.decider.internal.ledger.CallerText;
import dev.boundpermit.decider.internal.ledger.GrantTally;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.ledger.Proposal;
import dev.boundpermit.decider.internal.policy.ApprovalRule;
import dev.boundpermit.decider.internal.policy.Quorum;
import dev.boundpermit.decider.internal.policy.Rule;
import dev.boundpermit.decider.internal.policy.Rules;
import dev.boundpermit.decider.proof.ProofCheck.Result;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Checks that an approved action is the one that was proposed, and that it had its grants. */
record ApprovalCheck(Findings found, Result ofRows, DecisionRows rows) {
  private static final String NAME = "approvers";

  void run(@Nullable Rules rules) {
    LedgerRow decision = rows.decision();
    LedgerRow proposal = rows.proposal();
    List<Quorum> demanded =
        Optional.ofNullable(rules)
            .flatMap(known -> known.rule(rows.actionType()))
            .flatMap(rule -> rows.params().map(rule::approvalFor))
            .map(ApprovalRule::quorums)
            .orElse(List.of());
    if (proposal != null
        && !CallerText.fingerprint(proposal).equals(CallerText.fingerprint(decision))) {
      found.fail(NAME, "The proposal is of another caller or another action than the decision.");
    } else if (proposal != null && decision.has("resumes_audit_id")) {
      grants(proposal, rows.isPermitted() ? demanded : List.of());
    } else if (rows.isPermitted()
        && (!demanded.isEmpty() || decision.number("nominal_tier") == Rule.CONFIRM)) {
      found.fail(NAME, "The rule demands an approval, and the decision used none.");
    } else if (proposal != null) {
      found.add(
          NAME,
          ofRows,
          "Each answer names proposal "
              + proposal.seq()
              + ", which is of this action. The decision used no grant.");
    }
  }

  private void grants(LedgerRow proposal, List<Quorum> demanded) {
    LedgerRow decision = rows.decision();
    List<LedgerRow> before =
        rows.events().stream().filter(row -> row.seq() < decision.seq()).toList();
    List<LedgerRow> grants = before.stream().filter(Proposal::isGrant).toList();
    List<String> granted = grants.stream().map(grant -> grant.string("by")).toList();
    List<String> counted = decision.has("granted_by") ? decision.strings("granted_by") : granted;
    List<LedgerRow> counting =
        grants.stream().filter(grant -> counted.contains(grant.string("by"))).toList();
    List<Quorum> needs = GrantTally.needs(decision);
    if (counted.isEmpty()
        || !granted.containsAll(counted)
        || before.stream().map(Proposal::stateAfter).anyMatch(Proposal::isFinal)
        || !decision.createdAt().isBefore(Proposal.expiry(proposal))) {
      found.fail(NAME, "A grant that the decision used is missing, or the proposal had ended.");
    } else if (!needs.containsAll(demanded)
        || needs.stream().anyMatch(need -> approvers(counting, null) < need.count())) {
      found.fail(NAME, "Fewer people granted it than the rule demands.");
    } else {
      found.add(
          NAME,
          ofRows,
          "The decision used proposal "
              + proposal.seq()
              + ", which is of the same caller and action. Each approver that it counts has a grant of that proposal, from before it expired."
              + (needs.stream().allMatch(need -> approvers(counting, need.group()) >= need.count())
                  ? ""
                  : " One of them joined the required group after granting, for which there is only the decider's word."));
    }
  }

  /** Counts as the decider does: all admin keys are one approver, and a typed name is none. */
  private static long approvers(List<LedgerRow> grants, @Nullable String group) {
    return grants.stream()
        .filter(grant -> group == null || grant.strings("groups").contains(group))
        .map(ActorIdentity::recorded)
        .filter(by -> by.kind() != Actor.Kind.NAMED)
        .map(by -> by.isPrincipal() ? by.name() : "")
        .distinct()
        .count();
  }
}
