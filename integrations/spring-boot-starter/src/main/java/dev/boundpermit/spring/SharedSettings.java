package dev.boundpermit.spring;

import dev.boundpermit.verifier.http.GateListener;
import dev.boundpermit.verifier.http.GateSettings;
import java.util.Objects;
import java.util.Optional;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.env.Environment;

/** Applies the properties and beans that servlet and WebFlux applications have alike. */
final class SharedSettings {
  private static final int SECURITY_ORDER = -100;

  private SharedSettings() {}

  static void apply(GateSettings<?> gate, PermitProperties properties, BeanFactory beans) {
    gate.protect(properties.protect().toArray(String[]::new))
        .open(properties.open().toArray(String[]::new))
        .effectedStatuses(properties.effectedStatuses())
        .nothingDoneStatuses(properties.nothingDoneStatuses())
        .repeatFields(properties.repeatFields().toArray(String[]::new))
        .bodyTimeout(properties.bodyTimeout())
        .bodyThreads(properties.bodyThreads())
        .reportOnly(properties.reportOnly());
    Optional.ofNullable(properties.publicOrigin()).ifPresent(gate::publicOrigin);
    beans.getBeanProvider(GateListener.class).orderedStream().forEach(gate::listener);
    beans
        .getBeanProvider(PermitGateCustomizer.class)
        .orderedStream()
        .forEach(customizer -> customizer.customize(gate));
  }

  static int filterOrder(PermitProperties properties, Environment environment) {
    return Objects.requireNonNullElse(
        properties.filterOrder(),
        environment.getProperty("spring.security.filter.order", Integer.class, SECURITY_ORDER)
            + 10);
  }
}
