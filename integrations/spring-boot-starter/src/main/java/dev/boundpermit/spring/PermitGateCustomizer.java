package dev.boundpermit.spring;

import dev.boundpermit.verifier.http.GateSettings;

/**
 * A bean that adds to the settings of a servlet or a WebFlux application, as with an exemption. It
 * runs after the properties are applied.
 */
@FunctionalInterface
public interface PermitGateCustomizer {
  /** Changes the settings. */
  void customize(GateSettings<?> gate);
}
