package dev.boundpermit.verifier;

import java.util.Optional;

/** Finds presenters' keys that the trust does not list. Called from many threads. */
@FunctionalInterface
public interface PresenterKeys {
  /**
   * Returns the public key with this thumbprint, as a JWK or in PEM.
   *
   * <p>It is asked for every request, so a key that you withdraw stops working at once. The costly
   * validation of each text is cached. No key, an unsound key or an exception is could-not-check.
   */
  Optional<String> find(KeyLookup lookup) throws Exception;
}
