package dev.boundpermit.server.management;

import dev.boundpermit.server.jetty.ListenAddress;
import dev.boundpermit.server.jetty.ServerSettings;
import dev.boundpermit.server.log.ServerLogs;
import dev.boundpermit.server.tls.TlsFiles;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** One server's health checks and meters, starting with those that every server has. */
public final class Monitoring {
  private final PrometheusMeterRegistry meters =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final Readiness readiness = new Readiness(meters);
  private final List<Runnable> beforeScrape = new CopyOnWriteArrayList<>();
  private final ServerSettings settings;

  public Monitoring(ListenAddress address, @Nullable TlsFiles tls, ServerLogs logs) {
    RequestMeters requests = new RequestMeters(meters);
    settings =
        new ServerSettings(
            address,
            tls,
            request -> {
              requests.count(request);
              logs.log(request);
            },
            meters);
    readiness.add(HealthCheck.warning("log-output", logs::failure));
    countLostLines("requests", logs, ServerLogs::lostRequestLines);
    countLostLines("messages", logs, ServerLogs::lostMessageLines);
    if (tls != null) {
      readiness.add(new HealthCheck("tls-certificate", true, tls::invalidity));
      readiness.add(HealthCheck.warning("tls-files", tls::failure));
      Gauge.builder(
              "boundpermit.tls.certificate.expiry.timestamp", () -> tls.expiry().getEpochSecond())
          .baseUnit("seconds")
          .description("When the certificate in force expires")
          .register(meters);
    }
  }

  /** Returns the settings with which a server reports here. */
  public ServerSettings settings() {
    return settings;
  }

  public Readiness readiness() {
    return readiness;
  }

  PrometheusMeterRegistry meters() {
    return meters;
  }

  /** Adds work that brings gauges up to date, within a deadline of its own. */
  void beforeScrape(Runnable refresh) {
    beforeScrape.add(refresh);
  }

  /** Returns the metrics in Prometheus's text format. */
  String scrape() {
    beforeScrape.forEach(Runnable::run);
    return meters.scrape();
  }

  private void countLostLines(String log, ServerLogs logs, ToDoubleFunction<ServerLogs> lost) {
    FunctionCounter.builder("boundpermit.log.lines.lost", logs, lost)
        .tag("log", log)
        .description("Lines that could not be written")
        .register(meters);
  }
}
