package dev.boundpermit.verifier.internal.fetch;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.jws.CompactJws;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.verifier.Dependency;
import dev.boundpermit.verifier.Reason;
import dev.boundpermit.verifier.Step;
import dev.boundpermit.verifier.internal.context.StepFailure;
import dev.boundpermit.verifier.trust.TrustedIssuer;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds the key with which an issuer signed a token. Keys come from the trust or its key sets,
 * never from the token.
 */
public final class IssuerKeys {
  /** Each key that is tried costs a signature check, which an unauthenticated caller can cause. */
  private static final int MAX_TRIED = 8;

  private final FetchCaches caches;

  public IssuerKeys(FetchCaches caches) {
    this.caches = caches;
  }

  @CanIgnoreReturnValue
  public VerificationKey signerOf(CompactJws jws, TrustedIssuer issuer) throws StepFailure {
    Optional<URI> url = issuer.jwksUri();
    return url.isPresent()
        ? published(jws, jws.header().get("kid"), caches.keySet(url.get()))
        : listedSignerOf(jws, issuer);
  }

  @CanIgnoreReturnValue
  public static VerificationKey listedSignerOf(CompactJws jws, TrustedIssuer issuer)
      throws StepFailure {
    Object keyId = jws.header().get("kid");
    List<VerificationKey> named = listed(issuer, keyId);
    List<VerificationKey> tried = named.isEmpty() ? listed(issuer, null) : named;
    if (tried.isEmpty()) {
      throw unknown(
          "one of "
              + JsonWriter.brief(
                  issuer.keys().stream().flatMap(key -> key.keyId().stream()).toList()),
          keyId);
    }
    return signer(jws, keyId, tried);
  }

  /** Tells, with no waiting, whether a key that signed earlier is still the issuer's. */
  boolean stillHas(TrustedIssuer issuer, VerificationKey key) {
    Optional<URI> url = issuer.jwksUri();
    if (url.isEmpty()) {
      return issuer.keys().contains(key);
    }
    PublishedKeys keys = caches.keySet(url.get()).cached();
    return keys != null && keys.withKeyId(key.keyId().orElse(null)).contains(key);
  }

  private static VerificationKey published(CompactJws jws, @Nullable Object keyId, KeySetCache set)
      throws StepFailure {
    // There is no need to fetch again if the set has this kid, or if a key with no kid verifies.
    Map<VerificationKey, Boolean> checked = new HashMap<>();
    Predicate<VerificationKey> signed = key -> checked.computeIfAbsent(key, jws::isSignedBy);
    PublishedKeys keys =
        set.keysToDecide(
            found ->
                !named(found, keyId).isEmpty()
                    || found.withKeyId(null).stream().limit(MAX_TRIED).anyMatch(signed),
            () -> "the kid " + JsonWriter.brief(keyId),
            Step.ISSUER,
            Dependency.ISSUER_KEYS);
    List<VerificationKey> named = named(keys, keyId);
    List<VerificationKey> tried = named.isEmpty() ? keys.withKeyId(null) : named;
    if (tried.size() > MAX_TRIED) {
      throw StepFailure.couldNotCheck(
          Step.ISSUER,
          Dependency.ISSUER_KEYS,
          "the key set has more than " + MAX_TRIED + " keys with no kid, or with the same one");
    } else if (tried.isEmpty()) {
      throw unknown("one in the key set, which was just fetched" + keys.passedOver(), keyId);
    }
    return tried.stream().filter(signed).findFirst().orElseThrow(() -> unsigned(keyId, tried));
  }

  private static List<VerificationKey> named(PublishedKeys keys, @Nullable Object keyId) {
    return keyId instanceof String name ? keys.withKeyId(name) : List.of();
  }

  private static List<VerificationKey> listed(TrustedIssuer issuer, @Nullable Object keyId) {
    List<VerificationKey> keys = new ArrayList<>(issuer.keys());
    keys.removeIf(key -> !Objects.equals(key.keyId().orElse(null), keyId));
    return keys;
  }

  private static VerificationKey signer(
      CompactJws jws, @Nullable Object keyId, List<VerificationKey> tried) throws StepFailure {
    for (VerificationKey key : tried) {
      if (jws.isSignedBy(key)) {
        return key;
      }
    }
    throw unsigned(keyId, tried);
  }

  private static StepFailure unknown(String expected, @Nullable Object keyId) {
    return StepFailure.refused(
        Step.ISSUER,
        Reason.SIGNATURE_INVALID,
        "the issuer has no key with the token's kid",
        expected,
        JsonWriter.brief(keyId));
  }

  private static StepFailure unsigned(@Nullable Object keyId, List<VerificationKey> tried) {
    return StepFailure.refused(
        Step.ISSUER,
        Reason.SIGNATURE_INVALID,
        "the token was altered, or another key signed it",
        "a signature by a key with a thumbprint in "
            + JsonWriter.brief(tried.stream().map(VerificationKey::thumbprint).toList()),
        "another, with the kid " + JsonWriter.brief(keyId));
  }
}
