package dev.boundpermit.decider.internal.engine;

import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.Reason;
import dev.boundpermit.decider.internal.ledger.GrantTally;
import dev.boundpermit.decider.internal.ledger.IntentRows;
import dev.boundpermit.decider.internal.ledger.Proposal;
import dev.boundpermit.decider.internal.ledger.RequestedAction;
import dev.boundpermit.decider.internal.ledger.ReservedAmount;
import dev.boundpermit.decider.internal.ledger.Spending;
import dev.boundpermit.decider.internal.policy.Amounts;
import dev.boundpermit.decider.internal.policy.ApprovalRule;
import dev.boundpermit.decider.internal.policy.Rule;
import dev.boundpermit.issuer.MintedPermit;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes the members of a decision's row, besides the caller's text. */
record DecisionMembers(
    ActionAssessment action,
    DecisionContext context,
    PermitMinter.Presenter presenter,
    PolicyResult result) {
  /** Returns the members that every decision has. */
  Map<String, @Nullable Object> common() {
    RequestedAction request = action.request();
    Decision.Kind kind = DecisionKinds.of(result.reason());
    BudgetState exceeded = result.exceeded();
    return JsonValues.members(
        "request_id", request.id().toString(),
        "decide_principal", context.caller(),
        "source", request.source(),
        "presenter_key_thumbprint", presenter.thumbprint(),
        "tool_digest", request.toolDigest(),
        "policy_version", action.rules().version(),
        "rule_digest", action.rules().excerpt(request.type()).version(),
        "effects", action.effects(),
        // onedoor stores a permitted action as "executed", and decision references must match its
        // rows.
        "decision", (kind == Decision.Kind.PERMITTED ? Decision.Kind.EXECUTED : kind).code(),
        "reason_code", result.reason().code(),
        "detail", result.detail(),
        "nominal_tier", action.rule().map(Rule::tier).orElse(Rule.CONFIRM),
        "effective_tier", result.tier(),
        "budget", exceeded == null ? null : exceeded.json());
  }

  /**
   * Tells whether this decision uses up a granted approval. In onedoor even a denial does. Under
   * {@code approval}, a slip in naming the recipient or the key does not cost the approvers their
   * work. Nor does a tool that differs from its pin.
   */
  boolean usesApproval() {
    return result.reason() != Reason.TOOL_CHANGED
        && (result.reason() != Reason.PRESENT_BOUND
            || action.rule().orElseThrow().approval().isEmpty());
  }

  /** Returns the members that tie a decision to the approval that its request brought. */
  Map<String, @Nullable Object> ofResumed(Proposal resumed, GrantTally tally) {
    boolean proposed = DecisionKinds.of(result.reason()) == Decision.Kind.PROPOSED;
    return switch (resumed.state()) {
      case GRANTED ->
          usesApproval()
              ? JsonValues.members(
                  "resumes_audit_id",
                  resumed.id(),
                  "needs",
                  GrantTally.json(tally.needs()),
                  "granted_by",
                  tally.names(),
                  "detail",
                  result.detail()
                      + (DecisionKinds.of(result.reason()) == Decision.Kind.DENIED
                          ? "; the approval is used up"
                          : ""))
              : JsonValues.members("detail", result.detail() + "; the approval can still be used");
      case PENDING ->
          JsonValues.members(
              "approval_id",
              proposed ? resumed.id() : null,
              "detail",
              result.detail()
                  + (proposed && !tally.missing().isEmpty()
                      ? ": it needs " + tally.missing()
                      : ""));
      case DENIED ->
          JsonValues.members(
              "earlier_approval_id",
              resumed.id(),
              "detail",
              result.reason() == Reason.APPROVAL_DENIED ? resumed.denial() : result.detail());
      case EXPIRED, CANCELLED, USED -> JsonValues.members("earlier_approval_id", resumed.id());
    };
  }

  /**
   * Returns the members that say what a new proposal needs, and how long it lives. With its
   * fingerprint in the row, a call that names it need not parse its parameters, which may be large.
   */
  Map<String, @Nullable Object> ofProposal(String fingerprint) {
    return JsonValues.members(
        "fingerprint",
        fingerprint,
        "needs",
        GrantTally.json(ApprovalRule.quorums(action.approval())),
        "expires_at",
        action.approval().stream()
            .map(entry -> context.now().toInstant().plus(entry.expires().length()))
            .max(Comparator.naturalOrder())
            .map(Instant::toString)
            .orElse(null));
  }

  /**
   * Returns the members that record what was reserved, and the counters and time zone at that
   * moment. A ledger check compares these with the earlier rows.
   */
  Map<String, @Nullable Object> ofReserved(Spending counters) throws SQLException {
    List<ReservedAmount> reserved = result.reserved();
    List<String> consumed = new ArrayList<>();
    for (ReservedAmount amount : reserved) {
      consumed.add(Amounts.text(counters.consumed(amount, context.lastClockStep().at())));
    }
    return JsonValues.members(
        "held", reserved.stream().map(ReservedAmount::json).toList(),
        "consumed", consumed,
        "zone", context.now().getZone().getId());
  }

  Map<String, @Nullable Object> ofIntent(@Nullable MintedPermit permit) {
    Rule rule = action.rule().orElseThrow();
    boolean undoable =
        result.tier() == Rule.AUTOMATIC && !context.approved() && rule.undoCommand() != null;
    Map<String, @Nullable Object> members =
        JsonValues.members(
            "undo_until",
            undoable ? context.now().toInstant().plusSeconds(rule.undoSeconds()).toString() : null,
            "compensating_command",
            rule.undoCommand(),
            "present_bound",
            rule.permitSettings().audience());
    if (permit != null) {
      members.put("permit_id", permit.id());
      members.put("permit_digest", IntentRows.permitDigest(permit.token()));
      members.put("status_checked", rule.permitSettings().statusChecked() ? true : null);
      if (presenter.claimed() != null) {
        members.put(
            "detail",
            "the permit's subject is the caller's own name, "
                + presenter.id()
                + ": only a gateway may name another presenter_id");
      }
    }
    return members;
  }
}
