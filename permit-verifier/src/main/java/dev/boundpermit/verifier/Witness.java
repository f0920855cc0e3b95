package dev.boundpermit.verifier;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.jws.ConfirmationFormat;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.verifier.store.Completion;
import dev.boundpermit.verifier.store.Outcome;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Signs confirmations for one request, whose own signature has held. With no key it signs nothing.
 *
 * @param cited the claims that say which request is meant
 */
record Witness(@Nullable SigningKey key, Map<String, @Nullable Object> cited) {
  static final Witness NONE = new Witness(null, Map.of());

  /**
   * The time is that of the check, however long the action takes: the presenter matches it to an
   * attempt.
   */
  static Witness of(
      SigningKey key, SignatureStep.Bound bound, ContentStep.Content content, long now) {
    Permit permit = bound.presentation().permit();
    Map<String, @Nullable Object> cited = new LinkedHashMap<>();
    cited.put("iss", permit.claims().get("aud"));
    cited.put("iat", BigInteger.valueOf(now));
    cited.put(
        "permit",
        new TreeMap<>(
            Map.of(
                "iss",
                permit.issuer(),
                "jti",
                permit.id(),
                "digest",
                permit.signed.token().jws().digest())));
    cited.put(
        "request",
        new TreeMap<>(
            Map.of(
                "content_digest",
                content.spelled(),
                "signature_base_digest",
                Digests.of(bound.base()))));
    cited.put("action_digest", permit.claims().get("action_digest"));
    return new Witness(key, cited);
  }

  /** Returns the witness whose {@link #evidence} was stored. */
  static Witness fromEvidence(@Nullable SigningKey key, String evidence) {
    return evidence.isEmpty()
        ? NONE
        : new Witness(
            key,
            requireNonNull(
                StrictJson.asObject(StrictJson.object(evidence, JsonLimits.DEFAULT).get("claims")),
                "the evidence has no claims"));
  }

  /** Returns what an operator needs to confirm this request later. */
  String evidence() {
    return key == null
        ? ""
        : JsonWriter.compact(
            new TreeMap<>(Map.of("claims", cited, "kid", key.verificationKey().thumbprint())));
  }

  Verdict confirm(Verdict failure) {
    if (key == null) {
      return failure;
    } else if (failure instanceof Refused refused) {
      return refused.withConfirmation(refusal(key, refused.step(), refused.reason()));
    } else if (failure instanceof CouldNotCheck unchecked
        && ConfirmationFormat.DEPENDENCY_STEPS.containsKey(unchecked.dependency().code())) {
      Map<String, @Nullable Object> claims = claims(ConfirmationFormat.REFUSED);
      claims.put("dependency", unchecked.dependency().code());
      return unchecked.withConfirmation(ConfirmationFormat.sign(claims, key));
    }
    return failure;
  }

  Completion confirm(Completion result) {
    if (key == null) {
      return result;
    }
    Map<String, @Nullable Object> claims = claims(result.outcome().code());
    result.actionId().ifPresent(id -> claims.put("recipient_action_id", id));
    return result.withConfirmation(
        result.outcome() == Outcome.NOTHING_DONE
            ? refusal(key, Step.CONSUME, Reason.LOCAL_POLICY)
            : ConfirmationFormat.sign(claims, key));
  }

  private String refusal(SigningKey signer, Step step, Reason reason) {
    Map<String, @Nullable Object> claims = claims(ConfirmationFormat.REFUSED);
    claims.put("step", BigInteger.valueOf(step.number()));
    claims.put("reason", reason.code());
    if (step == Step.ACTION) {
      claims.remove("action_digest");
    }
    return ConfirmationFormat.sign(claims, signer);
  }

  private Map<String, @Nullable Object> claims(String outcome) {
    Map<String, @Nullable Object> claims = new HashMap<>(cited);
    claims.put("outcome", outcome);
    return claims;
  }
}
