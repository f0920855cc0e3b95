package dev.boundpermit.spring;

import dev.boundpermit.verifier.AuditFailure;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.http.GateListener;
import dev.boundpermit.verifier.store.ConsumeStoreException;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Metrics and health, for whichever of their libraries is there. Boot 4 moved the health types. */
@Configuration(proxyBeanMethods = false)
final class MonitoringConfiguration {
  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(MeterRegistry.class)
  static final class Metrics {
    @Bean
    GateListener permitMetrics(
        ObjectProvider<MeterRegistry> registry, PermitProperties properties) {
      return new PermitMetrics(registry, properties.reportOnly());
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(org.springframework.boot.actuate.health.HealthIndicator.class)
  static final class Boot3Health {
    @Bean
    org.springframework.boot.actuate.health.HealthIndicator boundpermitHealthIndicator(
        PermitVerifier verifier, PermitProperties properties) {
      return () -> {
        Map<String, Object> details = details(verifier, properties);
        return org.springframework.boot.actuate.health.Health.status(status(details))
            .withDetails(details)
            .build();
      };
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(org.springframework.boot.health.contributor.HealthIndicator.class)
  static final class Boot4Health {
    @Bean
    org.springframework.boot.health.contributor.HealthIndicator boundpermitHealthIndicator(
        PermitVerifier verifier, PermitProperties properties) {
      return () -> {
        Map<String, Object> details = details(verifier, properties);
        return org.springframework.boot.health.contributor.Health.status(status(details))
            .withDetails(details)
            .build();
      };
    }
  }

  private static String status(Map<String, Object> details) {
    return details.containsKey("error") ? "DOWN" : "UP";
  }

  /**
   * Neither a store that a report does not need, nor a bad trust file, nor one issuer's outage, may
   * take the application out of service.
   */
  private static Map<String, Object> details(PermitVerifier verifier, PermitProperties properties) {
    Map<String, Object> details = new LinkedHashMap<>();
    details.put("mode", properties.reportOnly() ? "report-only" : "enforce");
    verifier.trustFailure().ifPresent(cause -> details.put("trustNotReloaded", cause));
    List<String> keySets = verifier.keySetFailures();
    if (!keySets.isEmpty()) {
      details.put("keySetsNotFetched", keySets);
    }
    boolean needsLog = !properties.reportOnly() && properties.onAuditFailure() == AuditFailure.STOP;
    verifier
        .auditFailure()
        .ifPresent(cause -> details.put(needsLog ? "error" : "auditLogFailing", cause));
    if (verifier.lostAuditEvents() > 0) {
      details.put("auditEventsLost", verifier.lostAuditEvents());
    }
    try {
      if (!properties.reportOnly()) {
        verifier.confirmationKeyFailure().ifPresent(cause -> details.put("error", cause));
        verifier.checkStore();
      }
    } catch (ConsumeStoreException e) {
      details.put("error", Objects.toString(e.getMessage()));
    }
    return details;
  }
}
