package dev.boundpermit.verifier;

import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.verifier.trust.Trust;
import dev.boundpermit.verifier.trust.TrustedIssuer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Whom the steps ask for what the trust does not say. A replay puts a recording in their place. */
record Lookups(
    Signers signers,
    Keys keys,
    Map<String, ActionRule> actionRules,
    Statuses statuses,
    MandateEvaluator mandates,
    List<PolicyStep.CodeRule> rules) {

  /** Stops unless a key of this issuer signed the token. */
  interface Signers {
    void require(Token token, TrustedIssuer issuer, Trace trace) throws Stop;
  }

  interface Keys {
    VerificationKey find(Presentation presentation, String thumbprint) throws Stop;
  }

  interface Statuses {
    StatusCheck.Status of(Call call) throws Stop;
  }

  static Lookups live(Trust trust, Sources sources, Hooks hooks) {
    IssuerKeys issuerKeys = new IssuerKeys(sources);
    StatusCheck status = hooks.status();
    return new Lookups(
        (token, issuer, trace) -> issuerKeys.signerOf(token.jws(), issuer),
        new KeyDirectory(
                trust,
                sources,
                Objects.requireNonNullElse(hooks.presenterKeys(), lookup -> Optional.empty()))
            ::find,
        hooks.actionRules(),
        status == null
            ? new ListedStatus(trust, sources, issuerKeys)::of
            : call ->
                Stop.unlessAnswered(
                    Step.CURRENTNESS, Dependency.STATUS, () -> status.statusOf(call)),
        Objects.requireNonNullElse(hooks.mandates(), call -> Optional.empty()),
        hooks.rules());
  }
}
