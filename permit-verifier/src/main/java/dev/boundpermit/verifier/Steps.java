package dev.boundpermit.verifier;

import dev.boundpermit.verifier.trust.Trust;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The thirteen steps, under one trust. A request keeps the trust with which it began. */
final class Steps {
  /** After hooks that take longer than this, the permit may have been revoked meanwhile. */
  private static final long STATUS_VALID_MILLIS = 1000;

  final Trust trust;
  final PermitDeadline deadline;
  private final Clock clock;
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

  Steps(Trust trust, SizeLimits limits, Clock clock, Lookups lookups) {
    this.trust = trust;
    this.clock = clock;
    deadline = new PermitDeadline(trust, clock);
    form = new FormStep(limits);
    issuer = new IssuerStep(trust, lookups.signers());
    audience = new AudienceStep(trust);
    lifetime = new LifetimeStep(trust);
    type = new TypeStep(trust);
    content = new ContentStep(limits);
    signature = new SignatureStep(trust, limits, lookups.keys());
    action = new ActionStep(trust, limits, lookups.actionRules());
    currentness = new CurrentnessStep(lookups.statuses());
    mandate = new MandateStep(trust, lookups.mandates());
    policy = new PolicyStep(trust.rules(), lookups.rules());
  }

  /** Returns the verdict. With no last step, there is none if the first twelve hold. */
  Optional<Verdict> run(Trace trace, @Nullable ConsumeStep consume) {
    Witness witness = Witness.NONE;
    try {
      trace.at = clock.instant();
      long now = trace.at.getEpochSecond();
      trace.token = form.check(trace.request);
      trace.signed = issuer.check(trace.token, now, trace);
      audience.check(trace.signed);
      Lifetime times = lifetime.check(trace.signed, now);
      List<TypeStep.Entry> entries = type.check(trace.signed);
      Permit permit = ScopeStep.check(trace.signed, times, entries);
      trace.content = content.check(trace.request);
      trace.bound = signature.check(new Presentation(permit, trace), now);
      // No sooner, so that a stranger gets no signature from us.
      witness = consume == null ? witness : consume.witness(trace.bound, trace.content, now);
      trace.call = action.check(trace.bound.presentation(), trace.content);
      currentness.check(trace.call);
      long statusReadAt = clock.millis();
      mandate.check(trace.call);
      policy.check(trace.call);
      if (clock.millis() - statusReadAt > STATUS_VALID_MILLIS) {
        currentness.check(trace.call);
      }
      if (consume == null) {
        return Optional.empty();
      }
      deadline.requireAlive(permit);
      return Optional.of(consume.reserve(trace.call, trace.content, witness, now));
    } catch (Stop stop) {
      return Optional.of(witness.confirm(stop.verdict));
    } catch (RuntimeException | Error unforeseen) {
      return Optional.of(
          new CouldNotCheck(
              null, Dependency.INTERNAL, unforeseen.getClass().getName(), unforeseen));
    }
  }
}
