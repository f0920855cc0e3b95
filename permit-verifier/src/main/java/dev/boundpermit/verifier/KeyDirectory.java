package dev.boundpermit.verifier;

import static dev.boundpermit.core.internal.text.Text.quote;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.verifier.trust.Trust;
import java.util.Map;

/** Finds a presenter's key: in the trust, or else through the hook. */
final class KeyDirectory {
  /** Room for some 30,000 JWKs. Losing one only costs its validation again. */
  private static final int CACHED_CHARACTERS = 4_000_000;

  private final Map<String, VerificationKey> listed;
  private final PresenterKeys hook;
  private final Cache<String, VerificationKey> validated =
      Caffeine.newBuilder()
          .maximumWeight(CACHED_CHARACTERS)
          .<String, VerificationKey>weigher((text, key) -> text.length())
          .executor(Runnable::run)
          .build();

  KeyDirectory(Trust trust, PresenterKeys hook) {
    this.listed = trust.presenterKeys();
    this.hook = hook;
  }

  VerificationKey find(Presentation presentation, String thumbprint) throws Stop {
    VerificationKey key = listed.get(thumbprint);
    if (key != null) {
      return key;
    }
    KeyLookup lookup = new KeyLookup(presentation, thumbprint);
    return Stop.unlessAnswered(
            Step.SIGNATURE,
            Dependency.PRESENTER_KEY_DIRECTORY,
            () -> hook.find(lookup).map(text -> validated.get(text, VerificationKey::parse)))
        .orElseThrow(
            () ->
                Stop.couldNotCheck(
                    Step.SIGNATURE,
                    Dependency.PRESENTER_KEY_DIRECTORY,
                    "no presenter key has the thumbprint " + quote(thumbprint)));
  }
}
