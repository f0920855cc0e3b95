package dev.boundpermit.verifier.internal.fetch;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.jws.CompactJws;
import dev.boundpermit.core.internal.jws.JwsHeader;
import dev.boundpermit.core.internal.jws.StatusList;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.SavedFiles;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.verifier.internal.context.StepFailure;
import dev.boundpermit.verifier.trust.TrustedIssuer;
import java.math.BigInteger;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A status list that an issuer signed for one URL.
 *
 * @param expiresAt its {@code exp}, or the highest long
 * @param ttlMillis its {@code ttl}, or the highest long if that is not a positive number
 */
record StatusListToken(
    VerificationKey signer, long issuedAt, long expiresAt, long ttlMillis, StatusList entries) {
  /** Checks the signature before anything is inflated. */
  static StatusListToken read(byte[] body, String url, TrustedIssuer issuer, IssuerKeys keys) {
    CompactJws jws = CompactJws.parse(SavedFiles.text(body).strip(), JsonLimits.DEFAULT);
    if (!JwsHeader.defects(jws.header(), StatusList.TYPE).isEmpty()) {
      throw new FormatException(
          "the list's header needs the typ " + StatusList.TYPE + ", the alg EdDSA, and no crit");
    }
    VerificationKey signer;
    try {
      signer = keys.signerOf(jws, issuer);
    } catch (StepFailure failure) {
      throw new FormatException(
          "the list is not known to be the issuer's: "
              + (failure instanceof StepFailure.Unavailable unavailable
                  ? "could not check (" + unavailable.dependency.code() + "): "
                  : "")
              + failure.detail,
          failure);
    }
    Map<String, @Nullable Object> claims = jws.claims();
    if (!url.equals(claims.get("sub"))) {
      throw new FormatException("the list's sub is " + JsonWriter.brief(claims.get("sub")));
    }
    return new StatusListToken(
        signer,
        time(claims, "iat"),
        claims.containsKey("exp") ? time(claims, "exp") : Long.MAX_VALUE,
        claims.get("ttl") instanceof Number ttl && ttl.doubleValue() > 0
            ? (long) (1000 * ttl.doubleValue())
            : Long.MAX_VALUE,
        StatusList.read(claims.get("status_list")));
  }

  /** Says why the list does not count at this second; null if it does. */
  @Nullable String faultAt(long now, long maxAge, long skew) {
    if (issuedAt < now - maxAge) {
      return "the list was signed at " + issuedAt + ", more than " + maxAge + " s before " + now;
    } else if (issuedAt > now + skew) {
      return "the list was signed at " + issuedAt + ", more than " + skew + " s after " + now;
    }
    return now > expiresAt ? "the list expired at " + expiresAt : null;
  }

  private static long time(Map<String, @Nullable Object> claims, String name) {
    if (claims.get(name) instanceof BigInteger seconds && seconds.bitLength() < Long.SIZE) {
      return seconds.longValue();
    }
    throw new FormatException("the list's " + name + " is not a time in whole seconds");
  }
}
