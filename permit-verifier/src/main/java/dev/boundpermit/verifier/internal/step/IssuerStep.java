package dev.boundpermit.verifier.internal.step;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.verifier.Reason;
import dev.boundpermit.verifier.Step;
import dev.boundpermit.verifier.internal.context.Lookups;
import dev.boundpermit.verifier.internal.context.PermitToken;
import dev.boundpermit.verifier.internal.context.SignedPermit;
import dev.boundpermit.verifier.internal.context.StepFailure;
import dev.boundpermit.verifier.internal.context.VerificationContext;
import dev.boundpermit.verifier.trust.Trust;
import dev.boundpermit.verifier.trust.TrustedIssuer;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** Step 2: a trusted issuer signed the permit. */
public final class IssuerStep {
  private final Map<String, TrustedIssuer> issuers;

  private final Lookups.Signers signers;

  public IssuerStep(Trust trust, Lookups.Signers signers) {
    this.signers = signers;
    issuers = trust.issuers();
  }

  public SignedPermit check(PermitToken token, long now, VerificationContext context)
      throws StepFailure {
    TrustedIssuer issuer = issuers.get(token.issuer());
    if (issuer == null) {
      throw StepFailure.refused(
          Step.ISSUER,
          Reason.ISSUER_UNKNOWN,
          "the issuer is not in the trust",
          "one of " + JsonWriter.brief(List.copyOf(issuers.keySet())),
          quote(token.issuer()));
    }
    Instant notAfter = issuer.notAfter().orElse(Instant.MAX);
    if (now > notAfter.getEpochSecond()) {
      throw StepFailure.refused(
          Step.ISSUER,
          Reason.ISSUER_UNKNOWN,
          "the trust in this issuer has ended",
          "a time up to " + notAfter,
          Instant.ofEpochSecond(now).toString());
    }
    signers.require(token, issuer, context);
    return new SignedPermit(token, issuer);
  }
}
