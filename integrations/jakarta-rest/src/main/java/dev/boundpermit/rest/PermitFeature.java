package dev.boundpermit.rest;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.http.PermitGate;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.core.Feature;
import jakarta.ws.rs.core.FeatureContext;
import java.util.Optional;

/**
 * Lets a request reach a resource method only with a permit, and only once. Register an instance
 * with your application. Thread-safe.
 */
public final class PermitFeature implements Feature {
  private final PermitGate gate;

  private PermitFeature(PermitGate gate) {
    this.gate = gate;
  }

  /** Returns the feature for a gate, which holds the verifier and the settings. */
  public static PermitFeature of(PermitGate gate) {
    return new PermitFeature(requireNonNull(gate, "gate"));
  }

  /**
   * Returns what was verified; empty for a request that needed no permit, whose caller was exempt,
   * or that was only reported on.
   */
  public static Optional<Verified> verified(ContainerRequestContext request) {
    return request.getProperty(Verified.class.getName()) instanceof Verified verified
        ? Optional.of(verified)
        : Optional.empty();
  }

  @Override
  public boolean configure(FeatureContext context) {
    context
        .register(ExchangeProviders.arrival(gate))
        .register(new ExchangeProviders.BeforeMatching())
        .register(new ExchangeProviders.BeforeMethod())
        .register(new ExchangeProviders.EntityReader())
        .register(new ExchangeProviders.FirstResponseFilter())
        .register(new ExchangeProviders.LastResponseFilter())
        .register(new ExchangeProviders.EntityWriter())
        .register(UnmappedExceptions.forRuntime(), Integer.MAX_VALUE);
    return true;
  }
}
