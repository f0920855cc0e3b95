package dev.boundpermit.spring;

import dev.boundpermit.verifier.Conclusion;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.http.CheckResult;
import dev.boundpermit.verifier.http.GateListener;
import dev.boundpermit.verifier.http.IncomingRequest;
import io.micrometer.core.instrument.MeterRegistry;
import org.springframework.beans.factory.ObjectProvider;

/** Counts what the gate does. No tag's value comes from a request. */
record PermitMetrics(ObjectProvider<MeterRegistry> registry, boolean reportOnly)
    implements GateListener {
  @Override
  public void onCheck(IncomingRequest request, CheckResult result) {
    registry.ifUnique(
        meters ->
            meters
                .timer(
                    "boundpermit.checks",
                    "outcome",
                    result.outcome(),
                    "step",
                    result.step().map(step -> String.valueOf(step.number())).orElse("none"),
                    "reason",
                    result.reason().orElse("none"),
                    "mode",
                    reportOnly ? "report-only" : "enforce")
                .record(result.elapsed()));
  }

  @Override
  public void onConclusion(Verified verified, Conclusion conclusion) {
    registry.ifUnique(
        meters ->
            meters
                .counter(
                    "boundpermit.conclusions",
                    "outcome",
                    conclusion.outcome().code(),
                    "type",
                    verified.actionType(),
                    "read_only",
                    String.valueOf(verified.typeSettings().readOnly()),
                    "stored",
                    String.valueOf(conclusion.storeFailure().isEmpty()))
                .increment());
  }
}
