package dev.boundpermit.server.management;

import dev.boundpermit.core.internal.io.DaemonThreads;
import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.core.internal.json.JsonWriter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** Whether a server could serve a request now. Thread-safe. */
public final class Readiness {
  /** The result of every check. Each map has the names of those that failed, with the causes. */
  record Report(String status, Map<String, String> failures, Map<String, String> warnings) {
    boolean isReady() {
      return status.equals("ready");
    }

    String toJson() {
      return JsonWriter.compact(
          JsonValues.members("status", status, "failures", failures, "warnings", warnings));
    }
  }

  private enum Phase {
    STARTING,
    SERVING,
    STOPPING
  }

  private final MeterRegistry meters;
  private final List<HealthCheck> checks = new CopyOnWriteArrayList<>();
  private volatile Phase phase = Phase.STARTING;
  private volatile Report latest = new Report("starting", Map.of(), Map.of());
  private @Nullable CompletableFuture<Report> running;

  Readiness(MeterRegistry meters) {
    this.meters = meters;
    Gauge.builder("boundpermit.ready", () -> phase == Phase.SERVING && latest.isReady() ? 1 : 0)
        .description("1 if the server could serve a request now")
        .register(meters);
  }

  public void add(HealthCheck check) {
    checks.add(check);
    Gauge.builder("boundpermit.healthy", () -> health(check.name()))
        .tag("check", check.name())
        .description("1 if the health check passes")
        .register(meters);
  }

  /** Says that the server has begun to listen, and that all its checks have been added. */
  public synchronized void serving() {
    if (phase == Phase.STARTING) {
      phase = Phase.SERVING;
    }
  }

  /** Says that the server will stop. It is never ready again. */
  public synchronized void stopping() {
    phase = Phase.STOPPING;
  }

  /**
   * Runs the checks on a thread of their own. Callers share a run that is under way, so any number
   * of them can wait for a database that does not answer.
   */
  synchronized CompletableFuture<Report> check() {
    if (phase != Phase.SERVING) {
      return CompletableFuture.completedFuture(
          new Report(phase == Phase.STARTING ? "starting" : "stopping", Map.of(), Map.of()));
    }
    if (running == null || running.isDone()) {
      running =
          CompletableFuture.supplyAsync(this::run, work -> DaemonThreads.start("readiness", work));
    }
    return running;
  }

  private Report run() {
    Map<String, String> failures = new LinkedHashMap<>();
    Map<String, String> warnings = new LinkedHashMap<>();
    for (HealthCheck check : checks) {
      check
          .failure()
          .ifPresent(cause -> (check.isRequired() ? failures : warnings).put(check.name(), cause));
    }
    String status =
        phase == Phase.STOPPING ? "stopping" : failures.isEmpty() ? "ready" : "not-ready";
    Report report = new Report(status, failures, warnings);
    latest = report;
    return report;
  }

  private double health(String name) {
    Report report = latest;
    if (report.status().equals("starting")) {
      return Double.NaN;
    }
    return report.failures().containsKey(name) || report.warnings().containsKey(name) ? 0 : 1;
  }
}
