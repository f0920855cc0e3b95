package dev.boundpermit.issuer;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.jws.CompactJws;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.issuer.ConfirmationException.Fault;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks a recipient's confirmations against what you sent. Immutable and thread-safe. */
public final class ConfirmationVerifier {
  private static final int MAX_TOKEN = 64 * 1024;
  private static final long MAX_SECONDS_APART = 60;

  private final Map<String, List<VerificationKey>> keys;

  private ConfirmationVerifier(Map<String, List<VerificationKey>> keys) {
    this.keys = keys;
  }

  /** Returns a verifier that knows one key of one recipient, named as its permits' audience. */
  public static ConfirmationVerifier of(String recipient, VerificationKey key) {
    return new ConfirmationVerifier(Map.of(recipient, List.of(key)));
  }

  /** Returns this verifier with one more key, of the same recipient or another. */
  public ConfirmationVerifier and(String recipient, VerificationKey key) {
    Map<String, List<VerificationKey>> more = new HashMap<>(keys);
    more.merge(
        recipient,
        List.of(key),
        (old, added) -> Stream.concat(old.stream(), added.stream()).toList());
    return new ConfirmationVerifier(Map.copyOf(more));
  }

  /**
   * Returns the confirmation in the response field {@code AADP-Confirmation}, if it holds.
   *
   * @param attempts every request that you sent with the permit: a repeat confirms the first
   */
  public Confirmation verify(String token, List<Attempt> attempts) throws ConfirmationException {
    ConfirmationClaims claims = signed(token);
    List<Attempt> cited =
        matching(
            attempts,
            attempt -> cites(claims, attempt.permit),
            Fault.PERMIT_MISMATCH,
            "it does not cite the permit that was sent");
    requireAudience(claims, cited.get(0).permit);
    List<Attempt> named =
        matching(
            cited,
            attempt -> names(claims, attempt),
            Fault.REQUEST_MISMATCH,
            "its digests are not those of a request that was sent");
    long issuedAt = claims.issuedAt().getEpochSecond();
    if (named.stream()
        .noneMatch(
            attempt -> Math.abs(attempt.sentAt.getEpochSecond() - issuedAt) <= MAX_SECONDS_APART)) {
      throw new ConfirmationException(
          Fault.TIME_MISMATCH,
          "it is from " + claims.issuedAt() + ", and the request from " + named.get(0).sentAt);
    }
    return new Confirmation(token, claims);
  }

  /**
   * Does what {@link #verify(String, List)} does, and demands the outcome that the presenter
   * reports.
   */
  public Confirmation verify(String token, List<Attempt> attempts, Confirmation.Outcome reported)
      throws ConfirmationException {
    Confirmation confirmation = verify(token, attempts);
    if (confirmation.outcome() != reported) {
      throw new ConfirmationException(
          Fault.OUTCOME_MISMATCH,
          "it says " + confirmation.outcome().code() + ", not " + reported.code());
    }
    return confirmation;
  }

  /**
   * Checks a confirmation as the permit's issuer can, who did not see the request: it must be
   * signed by the permit's audience and cite this permit and its action, but it may be about any
   * delivery at any time.
   */
  public Confirmation verifyForPermit(String token, String permit) throws ConfirmationException {
    ConfirmationClaims claims = signed(token);
    CompactJws minted = CompactJws.parse(permit, JsonLimits.HIGHEST);
    if (!cites(claims, minted) || !namesAction(claims, minted)) {
      throw new ConfirmationException(
          Fault.PERMIT_MISMATCH, "it does not cite this permit and its action");
    }
    requireAudience(claims, minted);
    return new Confirmation(token, claims);
  }

  /**
   * Checks a confirmation as an auditor can, who has neither the request nor the permit, but their
   * digests from the issuer's ledger. It must be signed by a recipient that this verifier knows.
   */
  public Confirmation verifyForDigests(String token, String permitDigest, String actionDigest)
      throws ConfirmationException {
    ConfirmationClaims claims = signed(token);
    if (!claims.text("permit", "digest").equals(Optional.of(permitDigest))) {
      throw new ConfirmationException(Fault.PERMIT_MISMATCH, "it cites another permit");
    } else if (!claims.text("action_digest").map(actionDigest::equals).orElse(true)) {
      throw new ConfirmationException(Fault.PERMIT_MISMATCH, "it cites another action");
    }
    return new Confirmation(token, claims);
  }

  private static void requireAudience(ConfirmationClaims claims, CompactJws permit)
      throws ConfirmationException {
    if (!claims.recipient().equals(permit.claims().get("aud"))) {
      throw new ConfirmationException(
          Fault.RECIPIENT_MISMATCH, "the permit is not for " + quote(claims.recipient()));
    }
  }

  boolean knows(@Nullable Object recipient) {
    return recipient instanceof String name && keys.containsKey(name);
  }

  private ConfirmationClaims signed(String token) throws ConfirmationException {
    if (token.length() > MAX_TOKEN) {
      throw new ConfirmationException(
          Fault.MALFORMED, "it has more than " + MAX_TOKEN + " characters");
    }
    try {
      CompactJws jws = CompactJws.parse(token, JsonLimits.DEFAULT);
      ConfirmationClaims claims = ConfirmationClaims.of(jws);
      List<VerificationKey> listed = keys.get(claims.recipient());
      if (listed == null) {
        throw new ConfirmationException(
            Fault.RECIPIENT_KEYS, "no key is listed for " + quote(claims.recipient()));
      }
      if (listed.stream()
          .noneMatch(
              key -> key.thumbprint().equals(jws.header().get("kid")) && jws.isSignedBy(key))) {
        throw new ConfirmationException(
            Fault.SIGNATURE_INVALID,
            "no listed key of " + quote(claims.recipient()) + " has its kid and signed it");
      }
      return claims;
    } catch (FormatException e) {
      throw new ConfirmationException(Fault.MALFORMED, Objects.toString(e.getMessage()));
    }
  }

  private static List<Attempt> matching(
      List<Attempt> attempts, Predicate<Attempt> test, Fault fault, String detail)
      throws ConfirmationException {
    List<Attempt> matches = attempts.stream().filter(test).toList();
    if (matches.isEmpty()) {
      throw new ConfirmationException(fault, detail);
    }
    return matches;
  }

  private static boolean cites(ConfirmationClaims claims, CompactJws permit) {
    return claims.text("permit", "digest").equals(Optional.of(permit.digest()))
        && Stream.of("iss", "jti")
            .allMatch(
                name ->
                    claims
                        .text("permit", name)
                        .equals(Optional.ofNullable(permit.claims().get(name))));
  }

  /** A digest is absent only if its step did not pass. */
  private static boolean names(ConfirmationClaims claims, Attempt attempt) {
    return claims.text("request", "content_digest").map(attempt.contentDigest::equals).orElse(true)
        && claims
            .text("request", "signature_base_digest")
            .map(attempt.baseDigests::contains)
            .orElse(true)
        && namesAction(claims, attempt.permit);
  }

  private static boolean namesAction(ConfirmationClaims claims, CompactJws permit) {
    return claims
        .text("action_digest")
        .map(digest -> digest.equals(permit.claims().get("action_digest")))
        .orElse(true);
  }
}
