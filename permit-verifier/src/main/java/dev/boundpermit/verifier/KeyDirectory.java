package dev.boundpermit.verifier;

import static dev.boundpermit.core.internal.text.Text.quote;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.verifier.trust.Trust;
import java.util.Map;
import java.util.Optional;

/** Finds a presenter's key: in the trust, in its key set or through the hook. */
final class KeyDirectory {
  /** Room for some 30,000 JWKs. Losing one only costs its validation again. */
  private static final int CACHED_CHARACTERS = 4_000_000;

  private final Map<String, VerificationKey> listed;
  private final Optional<KeySet> published;
  private final PresenterKeys hook;
  private final Cache<String, VerificationKey> validated =
      Caffeine.newBuilder()
          .maximumWeight(CACHED_CHARACTERS)
          .<String, VerificationKey>weigher((text, key) -> text.length())
          .executor(Runnable::run)
          .build();

  KeyDirectory(Trust trust, Sources sources, PresenterKeys hook) {
    this.published = trust.presenterJwksUri().map(sources::keySet);
    this.listed = trust.presenterKeys();
    this.hook = hook;
  }

  VerificationKey find(Presentation presentation, String thumbprint) throws Stop {
    VerificationKey key = listed.get(thumbprint);
    if (key != null) {
      return key;
    }
    Optional<VerificationKey> found =
        published.map(KeySet::cached).map(keys -> keys.withThumbprint(thumbprint));
    if (found.isEmpty()) {
      KeyLookup lookup = new KeyLookup(presentation, thumbprint);
      found =
          Stop.unlessAnswered(
              Step.SIGNATURE,
              Dependency.PRESENTER_KEY_DIRECTORY,
              () -> hook.find(lookup).map(text -> validated.get(text, VerificationKey::parse)));
    }
    // Last, so that a key set that is down holds up nobody whom the hook knows.
    return found.isPresent() ? found.get() : fetched(thumbprint);
  }

  private VerificationKey fetched(String thumbprint) throws Stop {

    String hint = "";
    if (published.isPresent()) {
      PublishedKeys keys =
          published
              .get()
              .settling(
                  set -> set.withThumbprint(thumbprint) != null,
                  () -> "the thumbprint " + quote(thumbprint),
                  Step.SIGNATURE,
                  Dependency.PRESENTER_KEY_DIRECTORY);
      VerificationKey key = keys.withThumbprint(thumbprint);
      if (key != null) {
        return key;
      }
      hint = keys.passedOver();
    }
    throw unknown(thumbprint, hint);
  }

  static Stop unknown(String thumbprint, String hint) {
    return Stop.couldNotCheck(
        Step.SIGNATURE,
        Dependency.PRESENTER_KEY_DIRECTORY,
        "no presenter key has the thumbprint " + quote(thumbprint) + hint);
  }
}
