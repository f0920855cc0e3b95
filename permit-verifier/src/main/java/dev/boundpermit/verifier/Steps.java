package dev.boundpermit.verifier;

import dev.boundpermit.core.Request;
import dev.boundpermit.verifier.trust.Trust;
import java.security.Principal;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The thirteen steps, under one trust. A request keeps the trust with which it began. */
final class Steps {
  final Trust trust;
  final Sources sources;

  private final Settings settings;
  private final FormStep form;
  private final IssuerStep issuer;
  private final AudienceStep audience;
  private final LifetimeStep lifetime;
  private final TypeStep type;
  private final ContentStep content;
  private final SignatureStep signature;
  private final ActionStep action;
  private final CurrentnessStep currentness;
  private final MandateStep mandate;
  private final PolicyStep policy;
  private final ConsumeStep consume;

  Steps(Trust trust, Sources sources, Settings settings) {
    this.trust = trust;
    this.sources = sources;
    this.settings = settings;
    IssuerKeys issuerKeys = new IssuerKeys(sources);
    form = new FormStep(settings.limits());
    issuer = new IssuerStep(trust, issuerKeys);
    audience = new AudienceStep(trust);
    lifetime = new LifetimeStep(trust);
    type = new TypeStep(trust);
    content = new ContentStep(settings.limits());
    signature =
        new SignatureStep(
            trust, settings.limits(), new KeyDirectory(trust, sources, settings.presenterKeys()));
    action = new ActionStep(trust, settings.limits(), settings.actionRules());
    currentness =
        new CurrentnessStep(settings.status(), new ListedStatus(trust, sources, issuerKeys));
    mandate = new MandateStep(trust, settings.mandates());
    policy = new PolicyStep(settings.policies());
    consume = settings.consume();
  }

  /** Returns the verdict. Unless in earnest, there is none if the first twelve hold. */
  Optional<Verdict> run(Request request, @Nullable Principal principal, boolean inEarnest) {
    Witness witness = Witness.NONE;
    try {
      long now = settings.clock().instant().getEpochSecond();
      Token token = form.check(request);
      SignedPermit signed = issuer.check(token, now);
      audience.check(signed);
      Lifetime times = lifetime.check(signed, now);
      List<TypeStep.Entry> entries = type.check(signed);
      Permit permit = ScopeStep.check(signed, times, entries);
      ContentStep.Content body = content.check(request);
      SignatureStep.Bound bound =
          signature.check(new Presentation(permit, request, principal), now);
      // No sooner, so that a stranger gets no signature from us.
      if (inEarnest && settings.confirmationKey() != null) {
        witness = Witness.of(settings.confirmationKey(), bound, body, now);
      }
      Call call = action.check(bound.presentation(), body);
      currentness.check(call);
      mandate.check(call);
      policy.check(call);
      return inEarnest ? Optional.of(consume.reserve(call, body, witness, now)) : Optional.empty();
    } catch (Stop stop) {
      return Optional.of(witness.confirm(stop.verdict));
    } catch (RuntimeException | Error unforeseen) {
      return Optional.of(
          new CouldNotCheck(
              null, Dependency.INTERNAL, unforeseen.getClass().getName(), unforeseen));
    }
  }
}
