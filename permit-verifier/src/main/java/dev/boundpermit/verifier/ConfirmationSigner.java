package dev.boundpermit.verifier;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.jws.ConfirmationFormat;
import dev.boundpermit.verifier.internal.context.RequestContent;
import dev.boundpermit.verifier.internal.context.ScopedPermit;
import dev.boundpermit.verifier.internal.context.SignedRequest;
import dev.boundpermit.verifier.internal.context.StepFailure;
import dev.boundpermit.verifier.store.Completion;
import dev.boundpermit.verifier.store.Outcome;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Signs confirmations, which are the recipient's statements of what it did with one request. It is
 * made only after the request's own signature has been verified. With no key it signs nothing.
 *
 * @param requestClaims the claims that identify the request
 */
record ConfirmationSigner(
    @Nullable ConfirmationKey key, Map<String, @Nullable Object> requestClaims) {
  static final ConfirmationSigner NONE = new ConfirmationSigner(null, Map.of());

  /**
   * The confirmation's {@code iat} is the time of the check, however long the action takes, because
   * the presenter uses it to find which of its attempts is meant.
   */
  static ConfirmationSigner of(
      ConfirmationKey key, SignedRequest signed, RequestContent content, long now) {
    ScopedPermit permit = signed.presented().permit();
    Map<String, @Nullable Object> requestClaims = new LinkedHashMap<>();
    requestClaims.put("iss", permit.claims().get("aud"));
    requestClaims.put("iat", BigInteger.valueOf(now));
    requestClaims.put(
        "permit",
        new TreeMap<>(
            Map.of(
                "iss",
                permit.issuer(),
                "jti",
                permit.id(),
                "digest",
                permit.signed().token().jws().digest())));
    requestClaims.put(
        "request",
        new TreeMap<>(
            Map.of(
                "content_digest",
                content.digestField(),
                "signature_base_digest",
                Digests.of(signed.base()))));
    requestClaims.put("action_digest", permit.claims().get("action_digest"));
    return new ConfirmationSigner(key, requestClaims);
  }

  /** Returns the signer whose {@link #evidence} was stored. */
  static ConfirmationSigner fromEvidence(@Nullable ConfirmationKey key, String evidence) {
    return evidence.isEmpty()
        ? NONE
        : new ConfirmationSigner(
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
            new TreeMap<>(Map.of("claims", requestClaims, "kid", key.thumbprint())));
  }

  /**
   * Turns a step's failure into its verdict, with a confirmation where the protocol has one and the
   * signer works.
   */
  Verdict verdictFor(StepFailure failure) {
    if (failure instanceof StepFailure.Refusal refused) {
      return new Refused(
          refused, key == null ? null : key.trySign(refusal(refused.step, refused.reason)));
    }
    StepFailure.Unavailable unavailable = (StepFailure.Unavailable) failure;
    String dependency = unavailable.dependency.code();
    if (key == null || !ConfirmationFormat.DEPENDENCY_STEPS.containsKey(dependency)) {
      return new CouldNotCheck(unavailable, null);
    }
    Map<String, @Nullable Object> claims = claims(ConfirmationFormat.REFUSED);
    claims.put("dependency", dependency);
    return new CouldNotCheck(unavailable, key.trySign(claims));
  }

  /** Adds the confirmation. If the signer fails, the result is returned as it is, to be stored. */
  Completion confirm(Completion result) {
    String confirmation = key == null ? null : key.trySign(claimsOf(result));
    return confirmation == null ? result : result.withConfirmation(confirmation);
  }

  /** Adds the confirmation, and throws if the signer fails. */
  Completion confirmOrThrow(Completion result) {
    return key == null ? result : result.withConfirmation(key.sign(claimsOf(result)));
  }

  /** Tells whether both are about one permit and one action, as two attempts of a request are. */
  boolean isForSameRequest(ConfirmationSigner other) {
    return Stream.of("iss", "permit", "action_digest")
        .allMatch(name -> Objects.equals(requestClaims.get(name), other.requestClaims.get(name)));
  }

  private Map<String, @Nullable Object> claimsOf(Completion result) {
    if (result.outcome() == Outcome.NOTHING_DONE) {
      return refusal(Step.CONSUME, Reason.LOCAL_POLICY);
    }
    Map<String, @Nullable Object> claims = claims(result.outcome().code());
    result.actionId().ifPresent(id -> claims.put("recipient_action_id", id));
    return claims;
  }

  private Map<String, @Nullable Object> refusal(Step step, Reason reason) {
    Map<String, @Nullable Object> claims = claims(ConfirmationFormat.REFUSED);
    claims.put("step", BigInteger.valueOf(step.number()));
    claims.put("reason", reason.code());
    if (step == Step.ACTION) {
      claims.remove("action_digest");
    }
    return claims;
  }

  private Map<String, @Nullable Object> claims(String outcome) {
    Map<String, @Nullable Object> claims = new HashMap<>(requestClaims);
    claims.put("outcome", outcome);
    return claims;
  }
}
