package dev.boundpermit.server.decider;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonRawValue;
import dev.boundpermit.core.decision.DecisionRef;
import dev.boundpermit.decider.Budget;
import dev.boundpermit.decider.Decision;
import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A decision, as the service answers it. The OpenAPI file explains each member. */
public record DecisionBody(
    String decision,
    String reason,
    @Nullable String detail,
    int effectiveTier,
    UUID requestId,
    @Nullable Long auditId,
    @Nullable Long approvalId,
    @Nullable Long intentAuditId,
    @Nullable String undoUntil,
    @JsonRawValue @Nullable String budget,
    @Nullable String presentBound,
    @JsonRawValue @Nullable String decisionRef,
    @Nullable String boundPermit,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean withheld) {

  /** Only the first answer has {@code intent_audit_id}, since some clients act on that. */
  public static DecisionBody of(Decision decision) {
    boolean permitted = decision.kind() == Decision.Kind.PERMITTED;
    return new DecisionBody(
        decision.kind().code(),
        decision.reason().code(),
        permitted && decision.detail().isEmpty() ? null : decision.detail(),
        decision.effectiveTier(),
        decision.requestId(),
        permitted ? null : decision.id(),
        decision.approvalId().isPresent() ? decision.approvalId().getAsLong() : null,
        permitted ? decision.id() : null,
        decision.undoUntil().filter(until -> permitted).map(Instant::toString).orElse(null),
        decision.budget().map(Budget::toJson).orElse(null),
        decision
            .audience()
            .filter(audience -> permitted || decision.permit().isPresent())
            .orElse(null),
        decision.reference().map(DecisionRef::toJson).orElse(null),
        decision.permit().orElse(null),
        decision.isWithheld());
  }
}
