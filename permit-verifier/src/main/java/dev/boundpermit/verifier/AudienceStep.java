package dev.boundpermit.verifier;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.verifier.trust.Trust;

/** Step 3: the permit is for this recipient alone. With two, each could use it once. */
final class AudienceStep {
  private final String audience;

  AudienceStep(Trust trust) {
    audience = trust.audience();
  }

  void check(SignedPermit permit) throws Stop {
    Object claimed = permit.claim("aud");
    if (!audience.equals(claimed)) {
      throw Stop.refused(
          Step.AUDIENCE,
          Reason.AUDIENCE_MISMATCH,
          "the permit's aud is not this recipient",
          quote(audience),
          JsonWriter.brief(claimed));
    }
  }
}
