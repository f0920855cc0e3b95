package dev.boundpermit.spring;

import dev.boundpermit.servlet.PermitListener;
import dev.boundpermit.servlet.Ruling;
import dev.boundpermit.verifier.Conclusion;
import dev.boundpermit.verifier.Verified;
import io.micrometer.core.instrument.MeterRegistry;
import org.springframework.beans.factory.ObjectProvider;

/** Counts what the filter does. No tag's value comes from a request. */
record PermitMetrics(ObjectProvider<MeterRegistry> registry, boolean reportOnly)
    implements PermitListener {
  @Override
  public void onRuling(Ruling ruling) {
    registry.ifUnique(
        meters ->
            meters
                .timer(
                    "boundpermit.checks",
                    "outcome",
                    ruling.outcome(),
                    "step",
                    ruling.step().map(step -> String.valueOf(step.number())).orElse("none"),
                    "reason",
                    ruling.reason().orElse("none"),
                    "mode",
                    reportOnly ? "report-only" : "enforce")
                .record(ruling.elapsed()));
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
