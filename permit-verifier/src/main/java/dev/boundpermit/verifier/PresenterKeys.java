package dev.boundpermit.verifier;

import java.util.Optional;

/**
 * Finds the keys of presenters that the trust does not list. A presenter is the agent that sends a
 * request with a permit. Called from many threads.
 */
@FunctionalInterface
public interface PresenterKeys {
  /**
   * Returns the public key with this thumbprint, as a JWK or in PEM.
   *
   * <p>It is called for every request, so a key that you withdraw stops working at once. The
   * verifier caches the validation of each key, which is costly. If you return no key or an invalid
   * one, or throw, the verdict is {@link CouldNotCheck}.
   */
  Optional<String> find(KeyLookup lookup) throws Exception;
}
