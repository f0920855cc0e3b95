package dev.boundpermit.spring;

import dev.boundpermit.servlet.PermitListener;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.store.ConsumeStoreException;
import io.micrometer.core.instrument.MeterRegistry;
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
    PermitListener permitMetrics(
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

  /** A report needs no store, and must not take the application out of service. */
  private static Map<String, Object> details(PermitVerifier verifier, PermitProperties properties) {
    if (properties.reportOnly()) {
      return Map.of("mode", "report-only");
    }
    try {
      verifier.checkStore();
      return Map.of("mode", "enforce");
    } catch (ConsumeStoreException e) {
      return Map.of("mode", "enforce", "error", Objects.toString(e.getMessage()));
    }
  }
}
