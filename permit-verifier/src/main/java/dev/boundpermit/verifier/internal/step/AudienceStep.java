package dev.boundpermit.verifier.internal.step;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.verifier.Reason;
import dev.boundpermit.verifier.Step;
import dev.boundpermit.verifier.internal.context.SignedPermit;
import dev.boundpermit.verifier.internal.context.StepFailure;
import dev.boundpermit.verifier.trust.Trust;

/** Step 3: the permit is for this recipient alone. If it named two, each could use it once. */
public final class AudienceStep {
  private final String audience;

  public AudienceStep(Trust trust) {
    audience = trust.audience();
  }

  public void check(SignedPermit permit) throws StepFailure {
    Object claimed = permit.claim("aud");
    if (!audience.equals(claimed)) {
      throw StepFailure.refused(
          Step.AUDIENCE,
          Reason.AUDIENCE_MISMATCH,
          "the permit's aud is not this recipient",
          quote(audience),
          JsonWriter.brief(claimed));
    }
  }
}
