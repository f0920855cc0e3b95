package dev.boundpermit.server.management;

import dev.boundpermit.verifier.Conclusion;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.http.CheckResult;
import dev.boundpermit.verifier.http.GateListener;
import dev.boundpermit.verifier.http.IncomingRequest;
import dev.boundpermit.verifier.store.Outcome;
import dev.boundpermit.verifier.trust.ActionType;
import dev.boundpermit.verifier.trust.Trust;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Meter.MeterProvider;
import io.micrometer.core.instrument.Timer;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The proxy's health checks and meters. The meters of checks and conclusions are those of the
 * Spring Boot starter, so that one alert serves both.
 */
public final class VerifierMonitor implements GateListener {
  private final MeterProvider<Timer> checks;
  private final MeterProvider<Counter> conclusions;

  /**
   * Registers the checks and the meters.
   *
   * @param trust gives the trust in force
   * @param auditStopsRequests whether requests fail while the audit log does
   */
  public VerifierMonitor(
      Monitoring monitoring,
      PermitVerifier verifier,
      Supplier<Trust> trust,
      boolean reportOnly,
      boolean auditStopsRequests) {
    Readiness readiness = monitoring.readiness();
    if (!reportOnly) {
      readiness.add(HealthCheck.required("store", verifier::checkStore));
      readiness.add(new HealthCheck("confirmation-key", true, verifier::confirmationKeyFailure));
    }
    readiness.add(
        new HealthCheck("audit-log", auditStopsRequests && !reportOnly, verifier::auditFailure));
    // Every node reads the same files and URLs, so failing on these would take them all away.
    readiness.add(HealthCheck.warning("trust-file", verifier::trustFailure));
    readiness.add(
        HealthCheck.warning(
            "key-sets",
            () ->
                Optional.of(String.join("; ", verifier.keySetFailures()))
                    .filter(failures -> !failures.isEmpty())));

    FunctionCounter.builder(
            "boundpermit.audit.events.lost", verifier, PermitVerifier::lostAuditEvents)
        .description("Events that the audit log failed to take")
        .register(monitoring.meters());
    checks =
        Timer.builder("boundpermit.checks")
            .tag("mode", reportOnly ? "report-only" : "enforce")
            .description("The checks of requests that need a permit")
            .withRegistry(monitoring.meters());
    conclusions =
        Counter.builder("boundpermit.conclusions")
            .description("How verified requests ended")
            .withRegistry(monitoring.meters());
    monitoring.beforeScrape(() -> expect(trust.get().actionTypes()));
  }

  /** Starts these types' counters at 0, since an alert misses a counter that first appears at 1. */
  private void expect(Map<String, ActionType> actionTypes) {
    actionTypes.forEach(
        (name, type) -> {
          for (Outcome outcome : Outcome.values()) {
            conclusions(outcome, name, type, true).increment(0);
            conclusions(outcome, name, type, false).increment(0);
          }
        });
  }

  @Override
  public void onCheck(IncomingRequest request, CheckResult ruling) {
    checks
        .withTags(
            "outcome",
            ruling.outcome(),
            "step",
            ruling.step().map(step -> String.valueOf(step.number())).orElse("none"),
            "reason",
            ruling.reason().orElse("none"))
        .record(ruling.elapsed());
  }

  @Override
  public void onConclusion(Verified verified, Conclusion conclusion) {
    conclusions(
            conclusion.outcome(),
            verified.actionType(),
            verified.typeSettings(),
            conclusion.storeFailure().isEmpty())
        .increment();
  }

  private Counter conclusions(Outcome outcome, String name, ActionType type, boolean stored) {
    return conclusions.withTags(
        "outcome",
        outcome.code(),
        "type",
        name,
        "read_only",
        String.valueOf(type.readOnly()),
        "stored",
        String.valueOf(stored));
  }
}
