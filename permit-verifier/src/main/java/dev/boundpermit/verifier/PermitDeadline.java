package dev.boundpermit.verifier;

import dev.boundpermit.verifier.internal.context.ScopedPermit;
import dev.boundpermit.verifier.internal.context.StepFailure;
import dev.boundpermit.verifier.trust.Trust;
import java.time.Clock;
import java.time.Instant;

/**
 * Keeps a slow hook, store or audit log from making a permit last longer. Once a permit has run
 * out, its issuer may give the money that it reserved to another action.
 */
final class PermitDeadline {
  private final Clock clock;
  private final long skew;

  PermitDeadline(Trust trust, Clock clock) {
    this.clock = clock;
    skew = trust.clockSkew().toSeconds();
  }

  /** Comes before the reservation, so that a permit which has run out is not used up. */
  void requireAlive(ScopedPermit permit) throws StepFailure {
    if (hasPassed(permit)) {
      throw ranOut();
    }
  }

  /** Comes last. A permit that ran out after it was reserved is completed as nothing done. */
  Verdict unlessRunOut(Verdict verdict) {
    if (!(verdict instanceof Verified verified) || !hasPassed(verified.permit().scoped)) {
      return verdict;
    }
    Conclusion nothingDone = verified.nothingDone(ProblemResponses.nothingDone());
    return new Refused(ranOut(), nothingDone.whole.confirmation().orElse(null));
  }

  private boolean hasPassed(ScopedPermit permit) {
    long trustedUntil = permit.signed().issuer().notAfter().orElse(Instant.MAX).getEpochSecond();
    return clock.instant().getEpochSecond()
        > Math.min(permit.lifetime().expiresAt().getEpochSecond() + skew, trustedUntil);
  }

  private static StepFailure.Refusal ranOut() {
    return StepFailure.refused(
        Step.CONSUME,
        Reason.EXPIRED,
        "the permit ran out while it was being checked: a hook, the store or the audit log was slow");
  }
}
