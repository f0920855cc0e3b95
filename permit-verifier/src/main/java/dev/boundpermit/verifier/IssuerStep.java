package dev.boundpermit.verifier;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.verifier.trust.Trust;
import dev.boundpermit.verifier.trust.TrustedIssuer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Step 2: a trusted issuer signed the permit. Keys come from the trust, never from the token. */
final class IssuerStep {
  private final Map<String, TrustedIssuer> issuers;

  IssuerStep(Trust trust) {
    issuers = trust.issuers();
  }

  SignedPermit check(Token token, long now) throws Stop {
    TrustedIssuer issuer = issuers.get(token.issuer());
    if (issuer == null) {
      throw Stop.refused(
          Step.ISSUER,
          Reason.ISSUER_UNKNOWN,
          "the issuer is not in the trust",
          "one of " + JsonWriter.brief(List.copyOf(issuers.keySet())),
          quote(token.issuer()));
    }
    Instant notAfter = issuer.notAfter().orElse(Instant.MAX);
    if (now > notAfter.getEpochSecond()) {
      throw Stop.refused(
          Step.ISSUER,
          Reason.ISSUER_UNKNOWN,
          "the trust in this issuer has ended",
          "a time up to " + notAfter,
          Instant.ofEpochSecond(now).toString());
    }
    if (issuer.jwksUri().isPresent()) {
      throw Stop.couldNotCheck(
          Step.ISSUER,
          Dependency.ISSUER_KEYS,
          "key sets are not fetched; list the issuer's keys in place of jwks_uri");
    }
    Object keyId = token.jws().header().get("kid");
    List<VerificationKey> named = keysCalled(issuer, keyId);
    List<VerificationKey> candidates = named.isEmpty() ? keysCalled(issuer, null) : named;
    for (VerificationKey key : candidates) {
      if (token.jws().isSignedBy(key)) {
        return new SignedPermit(token, issuer);
      }
    }
    throw unsigned(issuer, keyId, candidates);
  }

  private static List<VerificationKey> keysCalled(TrustedIssuer issuer, @Nullable Object keyId) {
    List<VerificationKey> keys = new ArrayList<>(issuer.keys());
    keys.removeIf(key -> !Objects.equals(key.keyId().orElse(null), keyId));
    return keys;
  }

  private static Stop unsigned(
      TrustedIssuer issuer, @Nullable Object keyId, List<VerificationKey> tried) {
    if (tried.isEmpty()) {
      return Stop.refused(
          Step.ISSUER,
          Reason.SIGNATURE_INVALID,
          "the issuer has no key with the permit's kid",
          "one of "
              + JsonWriter.brief(
                  issuer.keys().stream().flatMap(key -> key.keyId().stream()).toList()),
          JsonWriter.brief(keyId));
    }
    return Stop.refused(
        Step.ISSUER,
        Reason.SIGNATURE_INVALID,
        "the permit was altered, or another key signed it",
        "a signature by a key with a thumbprint in "
            + JsonWriter.brief(tried.stream().map(VerificationKey::thumbprint).toList()),
        "another, with the kid " + JsonWriter.brief(keyId));
  }
}
