package dev.boundpermit.verifier;

import dev.boundpermit.core.internal.http.CloseRequest;
import dev.boundpermit.verifier.internal.context.Lifetime;
import dev.boundpermit.verifier.internal.context.Lookups;
import dev.boundpermit.verifier.internal.context.PresentedPermit;
import dev.boundpermit.verifier.internal.context.RequestLimits;
import dev.boundpermit.verifier.internal.context.ScopedPermit;
import dev.boundpermit.verifier.internal.context.StepFailure;
import dev.boundpermit.verifier.internal.context.VerificationContext;
import dev.boundpermit.verifier.internal.step.ActionStep;
import dev.boundpermit.verifier.internal.step.AudienceStep;
import dev.boundpermit.verifier.internal.step.CloseStep;
import dev.boundpermit.verifier.internal.step.ContentStep;
import dev.boundpermit.verifier.internal.step.CurrentnessStep;
import dev.boundpermit.verifier.internal.step.FormStep;
import dev.boundpermit.verifier.internal.step.IssuerStep;
import dev.boundpermit.verifier.internal.step.LifetimeStep;
import dev.boundpermit.verifier.internal.step.MandateStep;
import dev.boundpermit.verifier.internal.step.PolicyStep;
import dev.boundpermit.verifier.internal.step.ScopeStep;
import dev.boundpermit.verifier.internal.step.SignatureStep;
import dev.boundpermit.verifier.internal.step.TypeStep;
import dev.boundpermit.verifier.trust.Trust;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Runs the thirteen steps in order, under one trust. A request keeps the trust with which it began,
 * even if that is replaced meanwhile.
 *
 * <p>A close has no action. It leaves out the expiry, and steps 6 and 10 to 12.
 */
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

  Steps(Trust trust, RequestLimits limits, Clock clock, Lookups lookups) {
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

  /**
   * Returns the verdict. If {@code consume} is null, step 13 is not run, and the result is empty
   * when the first twelve pass.
   */
  Optional<Verdict> run(VerificationContext context, @Nullable ConsumeStep consume) {
    ConfirmationSigner signer = ConfirmationSigner.NONE;
    try {
      long now = begin(context);
      ScopedPermit permit = checkPermit(context, now);
      context.content = content.check(context.request);
      context.signedRequest = signature.check(new PresentedPermit(permit, context), now);
      if (context.isClose) {
        CloseStep.check(context.signedRequest.presented());
        if (consume == null) {
          throw Closer.cannotTell("this node only reports, and acts without reserving");
        }
        return Optional.of(consume.closer.close(context.signedRequest, context.content, now));
      }
      // Only after step 8, so that an unauthenticated caller gets no signature from us.
      signer =
          consume == null ? signer : consume.signer(context.signedRequest, context.content, now);
      context.call = action.check(context.signedRequest.presented(), context.content);
      currentness.check(context.call);
      long statusReadAt = clock.millis();
      mandate.check(context.call);
      policy.check(context.call);
      if (clock.millis() - statusReadAt > STATUS_VALID_MILLIS) {
        currentness.check(context.call);
      }
      if (consume == null) {
        return Optional.empty();
      }
      deadline.requireUnexpired(permit);
      return Optional.of(consume.reserve(context.call, context.content, signer, now));
    } catch (StepFailure failure) {
      return Optional.of(signer.verdictFor(failure));
    } catch (RuntimeException | Error unforeseen) {
      return Optional.of(new CouldNotCheck(unforeseen));
    }
  }

  /** Runs the steps that need no body. A failure of step 8 is no verdict, since step 7 is first. */
  PermitVerifier.HeadCheck runOnHead(VerificationContext context) {
    ScopedPermit permit = null;
    Verdict failure;
    try {
      long now = begin(context);
      permit = checkPermit(context, now);
      var unused = signature.check(new PresentedPermit(permit, context), now);
      return new PermitVerifier.HeadCheck(null, new Permit(permit), true);
    } catch (StepFailure failed) {
      failure = ConfirmationSigner.NONE.verdictFor(failed);
    } catch (RuntimeException | Error unforeseen) {
      failure = new CouldNotCheck(unforeseen);
    }
    return permit == null
        ? new PermitVerifier.HeadCheck(failure, null, false)
        : new PermitVerifier.HeadCheck(null, new Permit(permit), false);
  }

  private long begin(VerificationContext context) {
    context.at = clock.instant();
    context.isClose = CloseRequest.matches(context.request);
    return context.at.getEpochSecond();
  }

  /** Steps 1 to 6, which look at the permit alone. */
  private ScopedPermit checkPermit(VerificationContext context, long now) throws StepFailure {
    context.token = form.check(context.request);
    context.signed = issuer.check(context.token, now, context);
    audience.check(context.signed);
    if (context.isClose) {
      // The type must be known, or its route may be an open one, whose requests leave no record.
      // Step 6 is left out: a close grants nothing, and a permit that it refused is worth closing.
      Lifetime times = lifetime.checkForClose(context.signed, now);
      Set<String> types =
          type.check(context.signed).stream()
              .map(TypeStep.GrantEntry::type)
              .collect(Collectors.toUnmodifiableSet());
      return new ScopedPermit(context.signed, times, types);
    }
    Lifetime times = lifetime.check(context.signed, now);
    List<TypeStep.GrantEntry> entries = type.check(context.signed);
    return ScopeStep.check(context.signed, times, entries);
  }
}
