package dev.boundpermit.server.management;

import dev.boundpermit.core.internal.io.Probe;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.WebhookBacklog;
import io.micrometer.core.instrument.Gauge;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** The decider's health check and meters. */
public final class DeciderMonitor {
  private static final Duration READ_DEADLINE = Duration.ofSeconds(1);

  private final Probe read;
  private volatile boolean isWritable;
  private volatile List<WebhookBacklog> backlogs = List.of();
  private volatile String anchorsStopped = "";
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
              anchorsStopped = decider.anchors().stopped().orElse("");
              backlogs = decider.webhooks().backlogs();
            });
  }

  public static void register(Monitoring monitoring, Decider decider) {
    DeciderMonitor state = new DeciderMonitor(decider);
    monitoring
        .readiness()
        .add(HealthCheck.required("database", () -> state.checkDatabase(decider)));
    monitoring.readiness().add(HealthCheck.warning("webhooks", state::webhookWarning));
    monitoring.readiness().add(HealthCheck.warning("anchors", state::anchorWarning));
    monitoring.beforeScrape(state::refresh);
    WebhookMonitor.register(monitoring, () -> state.backlogs, () -> state.isCurrent);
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

  private void checkDatabase(Decider decider) {
    isWritable = false;
    decider.checkDatabase();
    isWritable = true;
  }

  /** It does not wait a second time for a database that has just failed its own check. */
  private Optional<String> webhookWarning() {
    if (isWritable) {
      refresh();
    }
    return WebhookMonitor.warning(backlogs);
  }

  private Optional<String> anchorWarning() {
    if (isWritable) {
      refresh();
    }
    return Optional.of(anchorsStopped)
        .filter(cause -> !cause.isEmpty())
        .map(cause -> "no anchor is signed, because " + cause);
  }

  private void refresh() {
    isCurrent = read.failure().isEmpty();
  }
}
