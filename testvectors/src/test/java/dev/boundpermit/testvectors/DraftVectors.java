package dev.boundpermit.testvectors;

import static dev.boundpermit.signedrequests.Baseline.AUDIENCE;
import static dev.boundpermit.signedrequests.Baseline.BODY;
import static dev.boundpermit.signedrequests.Baseline.CANONICAL;
import static dev.boundpermit.signedrequests.Baseline.EXP;
import static dev.boundpermit.signedrequests.Baseline.IAT;
import static dev.boundpermit.signedrequests.Baseline.REFUND;
import static dev.boundpermit.signedrequests.JsonTrees.array;
import static dev.boundpermit.signedrequests.JsonTrees.object;

import dev.boundpermit.signedrequests.Encodings;
import dev.boundpermit.signedrequests.RequestDraft;
import dev.boundpermit.signedrequests.TestKey;

/**
 * The draft's numbered vectors. V17 stands with the status lists, and V22 with the confirmations.
 */
final class DraftVectors {
  private DraftVectors() {}

  static void addTo(Vectors v) {
    String more = BODY.replace("40.00", "400.00");
    v.refused(7, "content-mismatch")
        .permitUnusedWhen(
            "V01",
            "The body was changed after signing.",
            d -> d.sent(w -> w.body = Encodings.utf8(more)))
        .permitUnusedWhen(
            "V12",
            "The body was respelled after signing: the same JSON, other bytes.",
            d -> d.sent(w -> w.body = Encodings.utf8(CANONICAL)));
    v.refused(8, "request-signature-invalid")
        .permitUnusedWhen(
            "V02",
            "The path was changed after signing.",
            d -> d.sent(w -> w.target = "/v1/refunds"));
    v.refused(3, "audience-mismatch")
        .when(
            "V03",
            "The permit is for another recipient.",
            d -> d.claim("aud", "https://other.example"))
        .when(
            "V04",
            "The permit has two audiences.",
            d -> d.claim("aud", array(AUDIENCE, "https://other.example")));
    v.refused(4, "expired").when("V05", "The request comes long after exp.", d -> d.at(EXP + 600));
    v.refused(4, "lifetime-invalid")
        .when("V06", "The permit lives for an hour.", d -> d.claim("exp", IAT + 3600));
    v.add(
        "V07",
        "The same request twice: the second is a repeat.",
        v.verified().asIs(),
        v.repeat().asIs());
    v.add(
        "V08",
        "The same id with another body is a conflict.",
        v.verified().asIs(),
        v.conflict(false)
            .on(
                d ->
                    d.body(more)
                        .entry("amount_eur", "400.00")
                        .decided(CANONICAL.replace("40.00", "400.00"))),
        v.repeat().asIs());
    v.refused(8, "presenter-key-mismatch")
        .permitUnusedWhen(
            "V09",
            "Another known agent signs with its own key.",
            d -> {
              d.presenter = TestKey.UNTRUSTED;
              d.parameter("keyid", TestKey.UNTRUSTED.thumbprint())
                  .trust("presenter_keys 1", TestKey.UNTRUSTED.jwk());
            });
    v.refused(8, "request-signature-missing")
        .permitUnusedWhen(
            "V10",
            "The request is not signed.",
            d -> d.sent(w -> w.remove("Signature")).sent(w -> w.remove("Signature-Input")));
    v.refused(8, "binding-incomplete")
        .permitUnusedWhen(
            "V11",
            "The signature does not cover Content-Digest.",
            d -> d.covered.remove("content-digest"));
    v.refused(9, "action-mismatch")
        .permitUnusedWhen(
            "V13",
            "The agent signs a request for another action than was decided.",
            d -> d.body(more));
    v.refused(5, "unknown-authorization-type")
        .when(
            "V14",
            "The recipient does not know the type.",
            d -> d.entry("type", "payments.payout/1"));
    v.refused(6, "issuer-out-of-scope")
        .when(
            "V15",
            "The issuer may not grant the type.",
            d -> d.entry("type", REFUND).target("/v1/refunds"))
        .when(
            "V16",
            "The amount is over the issuer's limit.",
            d ->
                d.entry("amount_eur", "5000.00")
                    .body(BODY.replace("40.", "5000."))
                    .decided(CANONICAL.replace("40.", "5000.")));
    v.couldNotCheck("status")
        .when("V18", "The permit's status list is unreachable.", RequestDraft::statusChecked);
    v.refused(11, "mandate-mismatch")
        .when(
            "V19",
            "The mandate that was evaluated has another digest.",
            d ->
                d.mandate()
                    .world(
                        "mandate",
                        object(
                            "verdict",
                            "permit",
                            "digest",
                            Encodings.digest(Encodings.utf8("another mandate")))));
    v.refused(11, "mandate-pending")
        .when("V20", "The mandate is pending.", d -> DecisionVectors.ruled(d, "pending"));
    v.refused(1, "chained-permit-unsupported")
        .when("V21", "The permit has a parent.", d -> d.claim("parent", object("jti", "p-0000")));
    v.couldNotCheck("consume-store")
        .permitUnusedWhen("V23", "The store is down.", d -> d.world("store", "down"));
    v.refused(12, "local-policy")
        .permitUnusedWhen(
            "V24", "The recipient's own policy denies.", d -> d.world("local_policy", "deny"));
  }
}
