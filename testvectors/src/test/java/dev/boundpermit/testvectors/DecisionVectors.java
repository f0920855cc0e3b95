package dev.boundpermit.testvectors;

import static dev.boundpermit.signedrequests.Baseline.MANDATE;
import static dev.boundpermit.signedrequests.Baseline.NOTE;
import static dev.boundpermit.signedrequests.Baseline.TRANSFER;
import static dev.boundpermit.signedrequests.JsonTrees.ABSENT;
import static dev.boundpermit.signedrequests.JsonTrees.object;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.signedrequests.Baseline;
import dev.boundpermit.signedrequests.Encodings;
import dev.boundpermit.signedrequests.RequestDraft;

/** Steps 10 to 12. */
final class DecisionVectors {
  private DecisionVectors() {}

  static void addTo(Vectors v) {
    v.refused(10, "lifetime-invalid")
        .when(
            "currentness-mode-unknown",
            "The mode is unknown.",
            d -> d.claim("currentness", "forever"))
        .when(
            "currentness-mode-null",
            "A mode that is null is present, and unknown.",
            d -> d.claim("currentness", null));
    v.refused(10, "stale-policy")
        .when(
            "currentness-minimum-unmet",
            "The issuer's permits must be status-checked.",
            d -> d.trusted("min_currentness", "status-checked"));
    v.couldNotCheck("status")
        .when(
            "currentness-no-reference",
            "The permit is status-checked, and has no status claim.",
            d -> d.claim("currentness", "status-checked"));
    v.refused(11, "malformed")
        .when("mandate-form-string", "The mandate is a string.", d -> d.claim("mandate", "m-1"))
        .when(
            "mandate-form-null",
            "A mandate that is null is present, even where none is needed.",
            d -> d.claim("mandate", null).type(TRANSFER, "mandate_optional", true));
    v.refused(11, "mandate-unavailable")
        .when("mandate-evaluator-none", "Nothing evaluates the mandate.", RequestDraft::mandate)
        .when(
            "mandate-optional-not-all",
            "One of the two types granted needs an evaluator.",
            d ->
                d.mandate()
                    .type(TRANSFER, "mandate_optional", true)
                    .claim("authorization_details 1", object("type", NOTE)));
    v.couldNotCheck("mandate")
        .when(
            "mandate-evaluator-fails",
            "The evaluator throws, though the type could do without.",
            d ->
                d.mandate()
                    .type(TRANSFER, "mandate_optional", true)
                    .world("mandate", object("verdict", "error")));
    v.refused(11, "mandate-mismatch")
        .when(
            "mandate-digest-missing",
            "The reference has no digest.",
            d -> ruled(d, "permit").claim("mandate digest", ABSENT))
        .when(
            "mandate-digest-first",
            "The digest is compared before the verdict is read.",
            d -> ruled(d, "deny").claim("mandate digest", Encodings.digest(new byte[0])));
    v.refused(11, "mandate-denied")
        .when("mandate-verdict-deny", "The mandate denies.", d -> ruled(d, "deny"))
        .when(
            "mandate-verdict-deny-optional",
            "An evaluator is asked even where the type needs none.",
            d -> ruled(d, "deny").type(TRANSFER, "mandate_optional", true));
    v.couldNotCheck("local-policy")
        .permitUnusedWhen(
            "policy-fails",
            "The recipient's policy throws.",
            d -> d.world("local_policy", "error"));
    long secondsLeft = Baseline.EXP + 60 - Baseline.NOW;
    v.refused(13, "expired")
        .when(
            "policy-slow-past-expiry",
            "The recipient's policy answers a second after the permit and the skew have run out.",
            d -> d.world("local_policy_seconds", secondsLeft + 1));
    v.verified()
        .when(
            "policy-slow-in-time",
            "The recipient's policy answers in the permit's last second.",
            d -> d.world("local_policy_seconds", secondsLeft))
        .when("mandate-verdict-permit", "The mandate permits.", d -> ruled(d, "permit"))
        .when(
            "mandate-optional",
            "Nothing evaluates the mandate, and the type needs none.",
            d -> d.mandate().type(TRANSFER, "mandate_optional", true))
        .when(
            "mandate-form-absent",
            "Without a mandate the evaluator is not asked.",
            d -> d.world("mandate", object("verdict", "error")));
  }

  @CanIgnoreReturnValue
  static RequestDraft ruled(RequestDraft draft, String verdict) {
    return draft.mandate().world("mandate", object("verdict", verdict, "digest", MANDATE));
  }
}
