package dev.boundpermit.spring;

import dev.boundpermit.verifier.PermitVerifier;

/**
 * A bean that adds to the verifier, as with a local policy. It runs after the properties are
 * applied.
 */
@FunctionalInterface
public interface PermitVerifierCustomizer {
  /** Changes the verifier's settings. */
  void customize(PermitVerifier.Builder verifier);
}
