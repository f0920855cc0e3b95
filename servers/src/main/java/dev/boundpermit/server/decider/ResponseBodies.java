package dev.boundpermit.server.decider;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Approval;
import dev.boundpermit.decider.Decision;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes what onedoor's clients expect, with every member present. */
public final class ResponseBodies {
  private ResponseBodies() {}

  /** Only the first answer has {@code intent_audit_id}, since some clients act on that. */
  public static Map<String, @Nullable Object> decision(Decision decision) {
    boolean permitted = decision.kind() == Decision.Kind.PERMITTED;
    return JsonValues.members(
        "decision", decision.kind().code(),
        "reason", decision.reason().code(),
        "detail", permitted && decision.detail().isEmpty() ? null : decision.detail(),
        "effective_tier", decision.effectiveTier(),
        "request_id", decision.requestId().toString(),
        "audit_id", permitted ? null : decision.id(),
        "approval_id", decision.approvalId().isPresent() ? decision.approvalId().getAsLong() : null,
        "intent_audit_id", permitted ? decision.id() : null,
        "undo_until",
            decision.undoUntil().filter(until -> permitted).map(Instant::toString).orElse(null),
        "budget", decision.budget().map(budget -> object(budget.toJson())).orElse(null),
        "present_bound",
            decision
                .audience()
                .filter(audience -> permitted || decision.permit().isPresent())
                .orElse(null),
        "decision_ref",
            decision.reference().map(reference -> object(reference.toJson())).orElse(null),
        "bound_permit", decision.permit().orElse(null));
  }

  public static Map<String, @Nullable Object> approval(Approval approval) {
    ActionRequest request = approval.request();
    return JsonValues.members(
        "id", approval.id(),
        "action_type", request.actionType(),
        "params", request.params(),
        "rationale", approval.rationale(),
        "state", approval.state().code(),
        "expires_at", approval.expiresAt().toString(),
        "reason", approval.reason().code(),
        "proposed_by", approval.proposer(),
        "answers", answers(approval),
        "used_by", usedBy(approval),
        "earlier", approval.earlier().map(ResponseBodies::earlier).orElse(null));
  }

  /** Its action is that of the approval that shows it, so only its history is given. */
  private static Map<String, @Nullable Object> earlier(Approval approval) {
    return JsonValues.members(
        "id", approval.id(),
        "state", approval.state().code(),
        "answers", answers(approval),
        "used_by", usedBy(approval));
  }

  private static List<Map<String, @Nullable Object>> answers(Approval approval) {
    return approval.answers().stream()
        .map(
            answer ->
                JsonValues.members(
                    "answer", answer.granted() ? "granted" : "denied",
                    "by", answer.by(),
                    "at", answer.at().toString(),
                    "comment", answer.comment().orElse(null)))
        .toList();
  }

  private static @Nullable Map<String, @Nullable Object> usedBy(Approval approval) {
    return approval
        .usedBy()
        .map(
            use ->
                JsonValues.members(
                    "audit_id", use.id(),
                    "request_id", use.requestId().toString(),
                    "decision", use.kind().code(),
                    "reason", use.reason().code()))
        .orElse(null);
  }

  static Map<String, @Nullable Object> object(String json) {
    return StrictJson.object(json.getBytes(UTF_8), JsonLimits.DEFAULT);
  }
}
