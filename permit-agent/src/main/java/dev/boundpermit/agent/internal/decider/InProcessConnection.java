package dev.boundpermit.agent.internal.decider;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Approval;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.CallerPolicies;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.DeciderException;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.Report;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;

/** Calls a decider in the agent's own process. */
public record InProcessConnection(Decider decider, Caller caller) implements DeciderConnection {
  @Override
  public DeciderAnswer decide(Question question, UUID request, long approval) throws DeciderFault {
    Decision decision = call(() -> decider.decide(caller, request(question, request, approval)));
    return new DeciderAnswer(
        decision.kind().code(),
        decision.reason().code(),
        decision.detail(),
        decision.requestId(),
        decision.id(),
        decision.approvalId().orElse(0),
        decision.audience().orElse(null),
        decision.permit().orElse(null),
        decision.isWithheld());
  }

  private static ActionRequest request(Question question, UUID id, long approval) {
    ActionRequest.Builder request =
        ActionRequest.builder(question.type())
            .params(question.params())
            .rationale(question.rationale())
            .id(id)
            .keyedId(question.isKeyed())
            .approval(approval);
    Optional.ofNullable(question.audience()).ifPresent(request::audience);
    Optional.ofNullable(question.thumbprint()).ifPresent(request::presenterThumbprint);
    Optional.ofNullable(question.toolDigest()).ifPresent(request::toolDigest);
    return request.build();
  }

  @Override
  public ApprovalStatus approval(long id, Duration wait) throws DeciderFault, InterruptedException {
    CompletableFuture<Approval> answered =
        call(() -> decider.approvals().whenAnswered(decider.approvals().get(caller, id), wait));
    try {
      Approval approval = answered.get();
      return new ApprovalStatus(
          approval.state().code(), approval.usedBy().map(Decision::requestId).orElse(null));
    } catch (ExecutionException e) {
      throw new DeciderFault(DeciderFault.Kind.LOST, "the decider failed: " + e.getCause());
    } finally {
      answered.cancel(false);
    }
  }

  @Override
  public void cancel(long approval) throws DeciderFault {
    call(
        () -> {
          decider.approvals().cancel(caller, approval);
          return true;
        });
  }

  @Override
  public String report(OutcomeReport report) throws DeciderFault {
    return call(() -> decider.report(caller, asReport(report))).detail();
  }

  private static Report asReport(OutcomeReport told) {
    Report report =
        Report.of(told.intent(), Report.Outcome.valueOf(told.outcome().toUpperCase(Locale.ROOT)))
            .withRequestId(told.request());
    report = told.noEffect() ? report.withNoEffect() : report;
    report = told.error() == null ? report : report.withError(told.error());
    return told.confirmation() == null ? report : report.withConfirmation(told.confirmation());
  }

  @Override
  public PolicyList policies() throws DeciderFault {
    CallerPolicies listed = call(() -> decider.policiesFor(caller));
    return new PolicyList(
        listed.caller(),
        listed.ledgerId(),
        listed.policyVersion(),
        listed.policies().stream()
            .map(
                policy ->
                    new PolicyList.Entry(
                        policy.actionType(),
                        policy.tier(),
                        policy.dryRun(),
                        policy.readOnly(),
                        policy.toolDefinition().orElse(null),
                        policy.audience().orElse(null)))
            .toList());
  }

  @CanIgnoreReturnValue
  private static <T> T call(Supplier<T> work) throws DeciderFault {
    try {
      return work.get();
    } catch (IllegalArgumentException e) {
      throw new DeciderFault(DeciderFault.Kind.INVALID, String.valueOf(e.getMessage()));
    } catch (DeciderException e) {
      DeciderFault.Kind kind =
          switch (e.kind()) {
            case NOT_FOUND -> DeciderFault.Kind.NOT_FOUND;
            case CONFLICT -> DeciderFault.Kind.CONFLICT;
            case INVALID -> DeciderFault.Kind.INVALID;
            case UNAVAILABLE ->
                e.retryAfter().isPresent()
                    ? DeciderFault.Kind.RATE_LIMITED
                    : DeciderFault.Kind.LOST;
            default -> DeciderFault.Kind.REFUSED;
          };
      throw new DeciderFault(
          kind, "the decider failed: " + e.getMessage(), e.retryAfter().orElse(Duration.ZERO));
    }
  }
}
