package dev.boundpermit.verifier;

import dev.boundpermit.verifier.internal.context.ScopedPermit;
import dev.boundpermit.verifier.internal.context.StepFailure;
import dev.boundpermit.verifier.trust.Trust;
import java.time.Clock;
import java.time.Instant;

/**
 * Checks the permit's expiry again around step 13, so that a slow hook, store or audit log cannot
 * extend it. This matters because the issuer may give the money that it reserved for an expired
 * permit to another action.
 */
final class PermitDeadline {
  private final Clock clock;
  private final long skew;

  PermitDeadline(Trust trust, Clock clock) {
    this.clock = clock;
    skew = trust.clockSkew().toSeconds();
  }

  /** Runs before the reservation, so that a permit which has expired is not used up. */
  void requireUnexpired(ScopedPermit permit) throws StepFailure {
    if (hasPassed(permit)) {
      throw expired();
    }
  }

  /**
   * Runs last. A permit that expired after it was reserved is completed as nothing done, and
   * refused.
   */
  Verdict unlessExpired(Verdict verdict) {
    if (!(verdict instanceof Verified verified) || !hasPassed(verified.permit().scoped)) {
      return verdict;
    }
    Conclusion nothingDone = verified.nothingDone(ProblemResponses.nothingDone());
    return new Refused(expired(), nothingDone.whole.confirmation().orElse(null));
  }

  private boolean hasPassed(ScopedPermit permit) {
    long trustedUntil = permit.signed().issuer().notAfter().orElse(Instant.MAX).getEpochSecond();
    return clock.instant().getEpochSecond()
        > Math.min(permit.lifetime().expiresAt().getEpochSecond() + skew, trustedUntil);
  }

  private static StepFailure.Refusal expired() {
    return StepFailure.refused(
        Step.CONSUME,
        Reason.EXPIRED,
        "the permit ran out while it was being checked: a hook, the store or the audit log was slow");
  }
}
