package dev.boundpermit.verifier.internal.fetch;

import static dev.boundpermit.core.internal.text.Text.quote;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.verifier.Dependency;
import dev.boundpermit.verifier.Step;
import dev.boundpermit.verifier.internal.context.PresentedPermit;
import dev.boundpermit.verifier.internal.context.StepFailure;
import dev.boundpermit.verifier.trust.Trust;
import java.util.Map;
import java.util.Optional;

/** Finds a presenter's key: in the trust, in its key set or through the hook. */
public final class PresenterKeyDirectory {
  /** The user's source of keys. It returns a JWK or PEM. */
  public interface KeyHook {
    Optional<String> find(PresentedPermit presented, String thumbprint) throws Exception;
  }

  /** Room for some 30,000 JWKs. Losing one only costs its validation again. */
  private static final int CACHED_CHARACTERS = 4_000_000;

  private final Map<String, VerificationKey> listed;
  private final Optional<KeySetCache> published;
  private final KeyHook hook;
  private final Cache<String, VerificationKey> validated =
      Caffeine.newBuilder()
          .maximumWeight(CACHED_CHARACTERS)
          .<String, VerificationKey>weigher((text, key) -> text.length())
          .executor(Runnable::run)
          .build();

  public PresenterKeyDirectory(Trust trust, FetchCaches caches, KeyHook hook) {
    this.published = trust.presenterJwksUri().map(caches::keySet);
    this.listed = trust.presenterKeys();
    this.hook = hook;
  }

  public VerificationKey find(PresentedPermit presented, String thumbprint) throws StepFailure {
    VerificationKey key = listed.get(thumbprint);
    if (key != null) {
      return key;
    }
    Optional<VerificationKey> found =
        published.map(KeySetCache::cached).map(keys -> keys.withThumbprint(thumbprint));
    if (found.isEmpty()) {

      found =
          StepFailure.callHook(
              Step.SIGNATURE,
              Dependency.PRESENTER_KEY_DIRECTORY,
              () ->
                  hook.find(presented, thumbprint)
                      .map(text -> validated.get(text, VerificationKey::parse)));
    }
    // The fetch comes last, so that a key set that is down does not delay presenters whom the hook
    // knows.
    return found.isPresent() ? found.get() : fetched(thumbprint);
  }

  private VerificationKey fetched(String thumbprint) throws StepFailure {

    String hint = "";
    if (published.isPresent()) {
      PublishedKeys keys =
          published
              .get()
              .keysToDecide(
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

  public static StepFailure unknown(String thumbprint, String hint) {
    return StepFailure.couldNotCheck(
        Step.SIGNATURE,
        Dependency.PRESENTER_KEY_DIRECTORY,
        "no presenter key has the thumbprint " + quote(thumbprint) + hint);
  }
}
