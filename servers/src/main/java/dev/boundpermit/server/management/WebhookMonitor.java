package dev.boundpermit.server.management;

import dev.boundpermit.decider.WebhookBacklog;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/**
 * The health check and the meters of the webhooks. They cover every endpoint that the database
 * knows, so they also show one that no node sends to any more.
 */
final class WebhookMonitor {
  private static final Duration LONGEST_USUAL_DELAY = Duration.ofMinutes(1);

  private final Monitoring monitoring;
  private final Supplier<List<WebhookBacklog>> backlogs;
  private final BooleanSupplier isCurrent;

  private WebhookMonitor(
      Monitoring monitoring, Supplier<List<WebhookBacklog>> backlogs, BooleanSupplier isCurrent) {
    this.monitoring = monitoring;
    this.backlogs = backlogs;
    this.isCurrent = isCurrent;
  }

  /**
   * Adds the gauges.
   *
   * @param backlogs returns them as they were last read
   * @param isCurrent tells whether the last read succeeded
   */
  static void register(
      Monitoring monitoring, Supplier<List<WebhookBacklog>> backlogs, BooleanSupplier isCurrent) {
    WebhookMonitor monitor = new WebhookMonitor(monitoring, backlogs, isCurrent);
    monitor.gauge(
        MultiGauge.builder("boundpermit.webhook.events.waiting")
            .description("Events that wait for an attempt"),
        WebhookBacklog::waiting);
    monitor.gauge(
        MultiGauge.builder("boundpermit.webhook.events.failed")
            .description("Events that have had their last attempt"),
        WebhookBacklog::failed);
    monitor.gauge(
        MultiGauge.builder("boundpermit.webhook.delay")
            .baseUnit("seconds")
            .description("The age of the oldest event that waits"),
        backlog -> backlog.delay().toSeconds());
  }

  static Optional<String> warning(List<WebhookBacklog> backlogs) {
    return backlogs.stream()
        .filter(
            backlog -> backlog.failed() > 0 || backlog.delay().compareTo(LONGEST_USUAL_DELAY) > 0)
        .map(WebhookMonitor::inWords)
        .reduce((one, other) -> one + ". " + other);
  }

  private void gauge(MultiGauge.Builder settings, ToLongFunction<WebhookBacklog> value) {
    MultiGauge gauge = settings.register(monitoring.meters());
    monitoring.beforeScrape(
        () ->
            gauge.register(
                backlogs.get().stream()
                    .map(WebhookBacklog::endpoint)
                    .<MultiGauge.Row<?>>map(
                        name ->
                            MultiGauge.Row.of(Tags.of("endpoint", name), () -> read(name, value)))
                    .toList()));
  }

  private double read(String endpoint, ToLongFunction<WebhookBacklog> value) {
    return backlogs.get().stream()
        .filter(backlog -> isCurrent.getAsBoolean() && backlog.endpoint().equals(endpoint))
        .mapToDouble(backlog -> (double) value.applyAsLong(backlog))
        .findFirst()
        .orElse(Double.NaN);
  }

  private static String inWords(WebhookBacklog backlog) {
    String cause =
        backlog
            .lastFailure()
            .map(failure -> "; at the last failure " + failure)
            .orElse(backlog.waiting() == 0 ? "; no node seems to have it in --webhooks" : "");
    return backlog.endpoint()
        + " is "
        + backlog.delay().toSeconds()
        + " s behind, with "
        + backlog.waiting()
        + " waiting and "
        + backlog.failed()
        + " failed"
        + cause;
  }
}
