package dev.boundpermit.server.management;

import dev.boundpermit.server.log.FinishedRequest;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Meter.MeterProvider;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.Objects;
import java.util.stream.IntStream;
import org.eclipse.jetty.http.HttpStatus;

/** Counts and times requests. No label takes its value from what a caller sent. */
final class RequestMeters {
  private static final Duration[] BUCKETS =
      IntStream.of(1, 5, 10, 25, 50, 100, 250, 500, 1000, 2500, 5000, 10_000, 30_000)
          .mapToObj(Duration::ofMillis)
          .toArray(Duration[]::new);

  private final MeterProvider<Counter> requests;
  private final MeterProvider<Timer> durations;

  RequestMeters(MeterRegistry meters) {
    requests =
        Counter.builder("boundpermit.requests")
            .description("Requests that have ended")
            .withRegistry(meters);
    durations =
        Timer.builder("boundpermit.request.duration")
            .description("The time from a request's first byte to its response's last")
            .serviceLevelObjectives(BUCKETS)
            .withRegistry(meters);
  }

  void count(FinishedRequest request) {
    String route = Objects.toString(request.route(), "none");
    int status = request.status();
    requests
        .withTags(
            "route",
            route,
            // A service behind the proxy may send any number, even one that its caller chose.
            "status",
            HttpStatus.getCode(status) == null ? "other" : Integer.toString(status),
            "outcome",
            request.outcome(),
            "reason",
            Objects.toString(request.reason(), "none"))
        .increment();
    durations.withTag("route", route).record(request.duration());
  }
}
