package dev.boundpermit.server.decider;

import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Approval;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** An approval, as the service shows it. The OpenAPI file explains each member. */
public record ApprovalBody(
    long id,
    String actionType,
    Map<String, @Nullable Object> params,
    String rationale,
    String state,
    String expiresAt,
    String reason,
    @Nullable String detail,
    List<Need> needs,
    String proposedBy,
    List<Answer> answers,
    @Nullable Use usedBy,
    @Nullable Earlier earlier) {

  /** What one entry of the policy asks for. */
  public record Need(int count, @Nullable String from, int granted) {}

  /** One approver's grant or denial. */
  public record Answer(
      String answer,
      String by,
      String byKind,
      String at,
      @Nullable String comment,
      boolean lapsed) {}

  /** The decision that used the grant. */
  public record Use(long auditId, UUID requestId, String decision, String reason) {}

  /** An earlier approval of the same action, of which only the history is given. */
  public record Earlier(long id, String state, List<Answer> answers, @Nullable Use usedBy) {}

  public static ApprovalBody of(Approval approval) {
    ActionRequest request = approval.request();
    return new ApprovalBody(
        approval.id(),
        request.actionType(),
        request.params(),
        approval.rationale(),
        approval.state().code(),
        approval.expiresAt().toString(),
        approval.reason().code(),
        approval.detail().isEmpty() ? null : approval.detail(),
        approval.needs().stream()
            .map(need -> new Need(need.count(), need.from().orElse(null), need.granted()))
            .toList(),
        approval.proposer(),
        answersOf(approval),
        useOf(approval),
        approval
            .earlier()
            .map(old -> new Earlier(old.id(), old.state().code(), answersOf(old), useOf(old)))
            .orElse(null));
  }

  private static List<Answer> answersOf(Approval approval) {
    return approval.answers().stream()
        .map(
            answer ->
                new Answer(
                    answer.granted() ? "granted" : "denied",
                    answer.by(),
                    answer.byKind().code(),
                    answer.at().toString(),
                    answer.comment().orElse(null),
                    answer.hasLapsed()))
        .toList();
  }

  private static @Nullable Use useOf(Approval approval) {
    return approval
        .usedBy()
        .map(use -> new Use(use.id(), use.requestId(), use.kind().code(), use.reason().code()))
        .orElse(null);
  }
}
