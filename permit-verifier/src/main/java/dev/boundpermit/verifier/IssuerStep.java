package dev.boundpermit.verifier;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.verifier.trust.Trust;
import dev.boundpermit.verifier.trust.TrustedIssuer;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** Step 2: a trusted issuer signed the permit. */
final class IssuerStep {
  private final Map<String, TrustedIssuer> issuers;

  private final Lookups.Signers signers;

  IssuerStep(Trust trust, Lookups.Signers signers) {
    this.signers = signers;
    issuers = trust.issuers();
  }

  SignedPermit check(Token token, long now, Trace trace) throws Stop {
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
    signers.require(token, issuer, trace);
    return new SignedPermit(token, issuer);
  }
}
