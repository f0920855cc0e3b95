package dev.boundpermit.testvectors;

import dev.boundpermit.signedrequests.Baseline;
import dev.boundpermit.signedrequests.ConfirmationDraft;
import dev.boundpermit.signedrequests.Encodings;
import dev.boundpermit.signedrequests.JsonTrees;
import dev.boundpermit.signedrequests.RequestDraft;
import dev.boundpermit.signedrequests.TestKey;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** What a presenter makes of a confirmation. */
final class ConfirmationVectors {
  private static final String OTHER = Encodings.digest(Encodings.utf8("something else"));

  private final Vectors vectors;

  private ConfirmationVectors(Vectors vectors) {
    this.vectors = vectors;
  }

  static void addTo(Vectors vectors) {
    ConfirmationVectors cases = new ConfirmationVectors(vectors);
    cases.sound();
    cases.shape();
    cases.signer();
    cases.subject();
  }

  private void sound() {
    confirmed("effected", "effected", "The action was carried out.", c -> c.reported = "effected");
    confirmed(
        "effect-unknown",
        "unknown",
        "The recipient does not know.",
        c -> c.outcome("effect-unknown"));
    confirmed(
        "effected",
        "further-member",
        "An unknown member is ignored.",
        c -> c.claim("note", JsonTrees.array(1)));
    confirmed(
        "refused",
        "refused-policy",
        "A refusal at step 12 describes one delivery.",
        c -> c.refused(12, "local-policy"));
    confirmed(
        "refused",
        "refused-conflict",
        "A conflict does not show that nothing was done.",
        c -> c.refused(13, "idempotency-conflict"));
    confirmed(
        "refused",
        "refused-action",
        "At step 9 there is no action digest.",
        c -> c.refused(9, "action-mismatch").without("action_digest"));
    confirmed(
        "refused",
        "refused-signature",
        "Another recipient may sign at step 8.",
        c ->
            c.refused(8, "request-signature-invalid")
                .without("action_digest", "request signature_base_digest"));
    confirmed(
        "refused",
        "refused-content",
        "Another recipient may sign at step 7.",
        c -> c.refused(7, "content-mismatch").without("action_digest", "request"));
    confirmed(
        "refused",
        "refused-store",
        "A dependency stands in place of step and reason.",
        c -> c.outcome("refused").claim("dependency", "consume-store"));
    add(
        "confirmation-nothing-done",
        "Only this refusal shows that the permit had no effect.",
        JsonTrees.object("status", "confirmed", "outcome", "refused", "no_effect", true),
        c -> c.refused(13, "local-policy"));
  }

  private void shape() {
    malformed(
        "typ",
        "A permit's type is no confirmation's.",
        c -> c.header.put("typ", "aadp-permit+jwt"));
    malformed("alg", "The algorithm is not Ed25519.", c -> c.header.put("alg", "HS256"));
    malformed(
        "crit", "No extension is understood.", c -> c.header.put("crit", JsonTrees.array("b64")));
    malformed("outcome", "The outcome is none of the three.", c -> c.outcome("done"));
    malformed(
        "iat", "The time has a fraction.", c -> c.claim("iat", JsonTrees.raw(Baseline.NOW + ".5")));
    for (String member :
        List.of(
            "iss",
            "iat",
            "permit",
            "permit digest",
            "request content_digest",
            "request signature_base_digest",
            "action_digest",
            "recipient_action_id")) {
      malformed(
          "no-" + member.replaceAll("[ _]", "-"),
          "A member that is due is missing.",
          c -> c.without(member));
    }
    malformed(
        "early-action",
        "The action digest is there before step 9 passed.",
        c -> c.refused(9, "action-mismatch"));
    malformed(
        "early-base",
        "The base's digest is there before step 8 passed.",
        c -> c.refused(8, "request-signature-invalid").without("action_digest"));
    malformed(
        "early-content",
        "The content digest is there before step 7 passed.",
        c ->
            c.refused(7, "content-mismatch")
                .without("action_digest", "request signature_base_digest"));
    malformed(
        "early-permit",
        "The permit is cited before step 1 passed.",
        c -> c.refused(1, "malformed").without("action_digest", "request"));
    malformed(
        "id-unknown",
        "Only an effect has an action id.",
        c -> c.claim("outcome", "effect-unknown"));
    malformed("step-effected", "Only a refusal has a step.", c -> c.claim("step", 13));
    malformed("step-14", "There are thirteen steps.", c -> c.refused(14, "local-policy"));
    malformed(
        "no-reason",
        "A refusal has a reason.",
        c -> c.refused(13, "local-policy").without("reason"));
    malformed(
        "both",
        "A refusal has a step or a dependency, not both.",
        c -> c.refused(13, "local-policy").claim("dependency", "consume-store"));
    malformed(
        "dependency",
        "Three dependencies are known.",
        c -> c.outcome("refused").claim("dependency", "mandate"));
  }

  private void signer() {
    add(
        "confirmation-key-unlisted",
        "No key is listed for this recipient.",
        JsonTrees.object("status", "could-not-check", "dependency", "recipient-keys"),
        c -> c.recipients.put("https://other.example", c.recipients.remove(Baseline.AUDIENCE)));
    rejected(
        "signature-invalid",
        "key-forged",
        "A stranger signs under the recipient's kid.",
        c -> c.signer = TestKey.UNTRUSTED);
    rejected(
        "signature-invalid",
        "key-of-another",
        "The key is listed, for another recipient.",
        c -> {
          c.recipients.put("https://other.example", JsonTrees.array(TestKey.UNTRUSTED.jwk()));
          c.signer = TestKey.UNTRUSTED;
          c.header.put("kid", TestKey.UNTRUSTED.thumbprint());
        });
    confirmed(
        "effected",
        "key-second",
        "A recipient may have several keys.",
        c -> JsonTrees.set(c.recipients, Baseline.AUDIENCE + " 0", TestKey.UNTRUSTED.jwk()));
    rejected(
        "recipient-mismatch",
        "other-recipient",
        "A known recipient confirms a permit that is not for it.",
        c ->
            c.claim("iss", "https://other.example")
                .recipients
                .put("https://other.example", JsonTrees.array(TestKey.RECIPIENT.jwk())));
  }

  private void subject() {
    for (String member : List.of("iss", "jti", "digest")) {
      rejected(
          "permit-mismatch",
          "permit-" + member,
          "It cites another permit.",
          c -> c.claim("permit " + member, OTHER));
    }
    rejected(
        "permit-mismatch",
        "permit-none",
        "A refusal at step 1 cites no permit.",
        c -> c.refused(1, "malformed").without("action_digest", "request", "permit"));
    add(
        "V22",
        "The confirmation names another request.",
        JsonTrees.object("status", "rejected", "reason", "request-mismatch"),
        c -> c.claim("request content_digest", OTHER));
    rejected(
        "request-mismatch",
        "request-base",
        "It names another signature base.",
        c -> c.claim("request signature_base_digest", OTHER));
    rejected(
        "request-mismatch",
        "request-action",
        "It names another action.",
        c -> c.claim("action_digest", OTHER));
    confirmed(
        "effected",
        "request-repeat",
        "A repeat carries the first attempt's confirmation.",
        c -> {
          c.request.at(Baseline.NOW + 90);
          c.send();
        });
    confirmed(
        "effected",
        "time-last-second",
        "It is 60 s after the attempt.",
        c -> c.claim("iat", Baseline.NOW + 60));
    rejected(
        "time-mismatch",
        "time-late",
        "It is 61 s after the attempt.",
        c -> c.claim("iat", Baseline.NOW + 61));
    rejected(
        "time-mismatch",
        "time-early",
        "It is 61 s before the attempt.",
        c -> c.claim("iat", Baseline.NOW - 61));
    rejected(
        "time-mismatch",
        "time-other-attempt",
        "Its digests are one attempt's, and its time another's.",
        c -> {
          c.claim("iat", Baseline.NOW + 90).request.at(Baseline.NOW + 90);
          c.send();
        });
    rejected(
        "outcome-mismatch",
        "reported",
        "The presenter reports a refusal, and it was carried out.",
        c -> c.reported = "refused");
  }

  private void confirmed(
      String outcome, String id, String about, Consumer<ConfirmationDraft> change) {
    add(
        "confirmation-" + id,
        about,
        JsonTrees.object("status", "confirmed", "outcome", outcome, "no_effect", false),
        change);
  }

  private void malformed(String id, String about, Consumer<ConfirmationDraft> change) {
    rejected("malformed", "shape-" + id, about, change);
  }

  private void rejected(
      String reason, String id, String about, Consumer<ConfirmationDraft> change) {
    add(
        "confirmation-" + id,
        about,
        JsonTrees.object("status", "rejected", "reason", reason),
        change);
  }

  private void add(
      String id, String about, Map<String, Object> expect, Consumer<ConfirmationDraft> change) {
    ConfirmationDraft draft = new ConfirmationDraft(new RequestDraft(id));
    change.accept(draft);
    Map<String, Object> check = JsonTrees.object("token", draft.token(), "sent", draft.sent);
    if (draft.reported != null) {
      check.put("reported", draft.reported);
    }
    check.put("expect", expect);
    vectors.add(
        id,
        JsonTrees.object(
            "id",
            id,
            "about",
            about,
            "recipients",
            draft.recipients,
            "confirmations",
            List.of(check)));
  }
}
