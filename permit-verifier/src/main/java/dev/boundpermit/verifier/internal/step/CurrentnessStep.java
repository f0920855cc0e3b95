package dev.boundpermit.verifier.internal.step;

import dev.boundpermit.core.Currentness;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.verifier.Reason;
import dev.boundpermit.verifier.StatusCheck;
import dev.boundpermit.verifier.Step;
import dev.boundpermit.verifier.internal.context.Lookups;
import dev.boundpermit.verifier.internal.context.MatchedCall;
import dev.boundpermit.verifier.internal.context.StepFailure;

/**
 * Step 10: the permit has not been revoked. Its {@code currentness} claim says whether that is
 * looked up, and the trust may demand that it is.
 */
public final class CurrentnessStep {
  private final Lookups.Statuses statuses;

  public CurrentnessStep(Lookups.Statuses statuses) {
    this.statuses = statuses;
  }

  public void check(MatchedCall call) throws StepFailure {
    Object claimed = call.permit().claims().get("currentness");
    Currentness mode =
        Currentness.fromCode(claimed instanceof String code ? code : "")
            .orElseThrow(
                () ->
                    StepFailure.refused(
                        Step.CURRENTNESS,
                        Reason.LIFETIME_INVALID,
                        "the permit's currentness is unknown",
                        "time-bounded or status-checked",
                        JsonWriter.brief(claimed)));
    Currentness weakest = call.trustedIssuer().minCurrentness();
    if (mode.compareTo(weakest) < 0) {
      throw StepFailure.refused(
          Step.CURRENTNESS,
          Reason.STALE_POLICY,
          "the permit's currentness is weaker than is demanded of its issuer",
          weakest.code(),
          mode.code());
    }
    if (mode == Currentness.STATUS_CHECKED) {
      requireCurrent(call);
    }
  }

  private void requireCurrent(MatchedCall call) throws StepFailure {
    StatusCheck.Status found = statuses.of(call);
    if (found != StatusCheck.Status.CURRENT) {
      Reason reason =
          found == StatusCheck.Status.MANDATE_REVOKED
              ? Reason.MANDATE_REVOKED
              : Reason.STALE_POLICY;
      throw StepFailure.refused(
          Step.CURRENTNESS,
          reason,
          "the issuer has revoked the permit"
              + (reason == Reason.MANDATE_REVOKED ? "'s mandate" : ", or the policy behind it"));
    }
  }
}
