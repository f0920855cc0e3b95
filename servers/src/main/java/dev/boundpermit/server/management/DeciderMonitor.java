package dev.boundpermit.server.management;

import dev.boundpermit.core.internal.io.Probe;
import dev.boundpermit.decider.Decider;
import io.micrometer.core.instrument.Gauge;
import java.time.Duration;

/** The decider's health check and meters. */
public final class DeciderMonitor {
  private static final Duration READ_DEADLINE = Duration.ofSeconds(1);

  private final Probe read;
  private volatile boolean isCurrent;
  private volatile boolean killSwitch;
  private volatile long pendingIntents;

  private DeciderMonitor(Decider decider) {
    read =
        new Probe(
            "the database",
            READ_DEADLINE,
            () -> {
              killSwitch = decider.killSwitch();
              pendingIntents = decider.pendingIntents();
            });
  }

  public static void register(Monitoring monitoring, Decider decider) {
    monitoring.readiness().add(HealthCheck.required("database", decider::checkDatabase));
    DeciderMonitor state = new DeciderMonitor(decider);
    monitoring.beforeScrape(state::refresh);
    Gauge.builder(
            "boundpermit.kill.switch.engaged",
            () -> state.isCurrent ? (state.killSwitch ? 1.0 : 0.0) : Double.NaN)
        .description("1 while the kill switch is on")
        .register(monitoring.meters());
    Gauge.builder(
            "boundpermit.intents.pending",
            () -> state.isCurrent ? (double) state.pendingIntents : Double.NaN)
        .description("Permitted actions that wait for their report")
        .register(monitoring.meters());
  }

  private void refresh() {
    isCurrent = read.failure().isEmpty();
  }
}
