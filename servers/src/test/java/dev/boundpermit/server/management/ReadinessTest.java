package dev.boundpermit.server.management;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ReadinessTest {
  private final MeterRegistry meters = new SimpleMeterRegistry();
  private final Readiness readiness = new Readiness(meters);

  @Test
  void itIsReadyOnlyBetweenTheStartAndTheStop() {
    assertThat(readiness.check().join().status()).isEqualTo("starting");
    assertThat(ready()).isZero();
    readiness.serving();
    assertThat(readiness.check().join().status()).isEqualTo("ready");
    assertThat(ready()).isOne();
    readiness.stopping();
    readiness.serving();
    assertThat(readiness.check().join().status()).isEqualTo("stopping");
    assertThat(ready()).isZero();
  }

  @Test
  void aWarningShowsAndOnlyARequiredCheckEndsReadiness() {
    readiness.add(HealthCheck.warning("trust-file", () -> Optional.of("bad YAML")));
    readiness.serving();
    assertThat(readiness.check().join().toJson())
        .isEqualTo(
            "{\"status\":\"ready\",\"failures\":{},\"warnings\":{\"trust-file\":\"bad YAML\"}}");
    assertThat(meters.get("boundpermit.healthy").tag("check", "trust-file").gauge().value())
        .isZero();

    readiness.add(
        HealthCheck.required(
            "store",
            () -> {
              throw new IllegalStateException("the disk is full");
            }));
    assertThat(readiness.check().join().failures()).containsEntry("store", "the disk is full");
    assertThat(ready()).isZero();
  }

  @Test
  void callersShareASlowRunWhichAStopOverrules() {
    CompletableFuture<Boolean> answered = new CompletableFuture<>();
    readiness.add(HealthCheck.required("store", answered::join));
    readiness.serving();
    CompletableFuture<Readiness.Report> first = readiness.check();
    assertThat(readiness.check()).isSameAs(first).isNotDone();
    readiness.stopping();
    answered.complete(true);
    assertThat(first.join().status()).isEqualTo("stopping");
  }

  private double ready() {
    return meters.get("boundpermit.ready").gauge().value();
  }
}
