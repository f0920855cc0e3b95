package dev.boundpermit.testvectors;

import static dev.boundpermit.signedrequests.Baseline.EXP;
import static dev.boundpermit.signedrequests.Baseline.IAT;
import static dev.boundpermit.signedrequests.Baseline.NOTE;
import static dev.boundpermit.signedrequests.Baseline.NOW;

import dev.boundpermit.signedrequests.Baseline;
import dev.boundpermit.signedrequests.RequestDraft;
import dev.boundpermit.signedrequests.TestKey;
import java.time.Instant;
import java.util.function.Consumer;

/** Closing a permit. */
final class CloseVectors {
  private static final long LATER = EXP + 3600;

  private CloseVectors() {}

  static void addTo(Vectors v) {
    addRequests(v);
    addRefusals(v);
    addRecords(v);
  }

  /** Which requests are closes. */
  private static void addRequests(Vectors v) {
    Expect unused = v.closed("nothing-done");
    Expect noAction = v.refused(9, "action-mismatch");
    unused
        .when(
            "close-path-prefix",
            "The application has a root path.",
            d -> d.closing().target("/shop" + RequestDraft.CLOSE_PATH))
        .when(
            "close-path-variables",
            "The path also fits the route of the permit's very action.",
            d -> onVariables(d).closing());
    v.verified()
        .when(
            "close-path-other-method",
            "Only a POST is a close.",
            d ->
                onVariables(d)
                    .closing()
                    .type(NOTE, "route", "PUT /{a}/{b}")
                    .signed(w -> w.method = "PUT"));
    noAction
        .permitUnusedWhen(
            "close-path-spelling",
            "The path is compared as raw text.",
            d -> d.closing().target("/.well-known/aadp%2Dclose"))
        .permitUnusedWhen(
            "close-empty-body", "A close has no body.", d -> d.closing().body(Baseline.BODY))
        .permitUnusedWhen(
            "close-empty-query",
            "A close has no query.",
            d -> d.closing().target(RequestDraft.CLOSE_PATH + "?a=1"))
        .when(
            "close-digest-malformed",
            "No confirmation could cite this action.",
            d -> d.closing().claim("action_digest", "x"));
    unused
        .when("close-skips-expiry", "The permit expired long ago.", d -> d.closing().at(LATER))
        .when(
            "close-skips-scope",
            "A permit that step 6 would refuse is closed too.",
            d -> d.closing().entry("amount_eur", "5000.00"))
        .when(
            "close-skips-status",
            "No status list is asked, so a revoked permit is closed too.",
            d -> d.closing().statusChecked())
        .when(
            "close-skips-policy",
            "Neither a mandate nor the policy is asked.",
            d -> d.closing().mandate().world("local_policy", "deny"));
  }

  private static void addRefusals(Vectors v) {
    refuses(
        v.refused(2, "signature-invalid"),
        "issuer",
        "Another key signed the permit.",
        d -> d.issuer = TestKey.UNTRUSTED);
    refuses(
        v.refused(3, "audience-mismatch"),
        "audience",
        "The permit is for another recipient.",
        d -> d.claim("aud", "https://other.example"));
    refuses(
        v.refused(4, "not-yet-valid"),
        "early",
        "The permit's time has not come.",
        d -> d.at(IAT - 61));
    refuses(
        v.refused(4, "lifetime-invalid"),
        "lifetime",
        "The permit lives too long.",
        d -> d.claim("exp", IAT + 121));
    refuses(
        v.refused(5, "unknown-authorization-type"),
        "type",
        "The action of an unknown type may have run on a route that needs no permit.",
        d -> d.entry("type", "other/1"));
    refuses(
        v.refused(8, "request-signature-invalid"),
        "presenter",
        "Someone who has only a copy of the permit signed the close.",
        d -> d.presenter = TestKey.UNTRUSTED);
    v.refused(8, "request-signature-invalid")
        .permitUnusedWhen(
            "close-checked-redirected",
            "A signed request is sent to the path for closes.",
            d -> d.body("").sent(w -> w.target = RequestDraft.CLOSE_PATH));
    v.refused(2, "issuer-unknown")
        .when(
            "close-checked-not-after",
            "The trust in the issuer has ended.",
            d -> d.closing().trusted("not_after", Instant.ofEpochSecond(EXP).toString()).at(LATER));
  }

  private static void addRecords(Vectors v) {
    Expect.Turn paid = v.verified().asIs();
    Expect unused = v.closed("nothing-done");
    Expect cannotTell = v.refused(13, "cannot-tell");
    v.add(
        "close-unused",
        "A closed permit is used up, and each close says so.",
        unused.on(RequestDraft::closing),
        v.conflict(false).asIs(),
        unused.on(d -> d.closing().at(EXP + 60)));
    v.add(
        "close-finished-effected",
        "The permit has paid, and a close changes nothing.",
        paid,
        v.closed("effected").on(RequestDraft::closing),
        v.repeat().asIs(),
        v.closed("effected").on(d -> d.closing().at(LATER)));
    v.add(
        "close-finished-unknown",
        "An effect that is unknown stays so.",
        v.verified().on(d -> d.effectUnknown = true),
        v.closed("effect-unknown").on(RequestDraft::closing),
        v.closed("effect-unknown").on(d -> d.closing().at(LATER)));
    v.add(
        "close-unfinished",
        "A request that has no result is left as it is.",
        v.verified().on(d -> d.leftOpen = true),
        v.conflict(true).on(RequestDraft::closing),
        v.conflict(true).asIs(),
        v.conflict(true).on(d -> d.closing().at(LATER)));
    v.add(
        "close-other-permit",
        "An issuer repeats an id: the record is not this permit's.",
        paid,
        cannotTell.on(d -> d.closing().claim("sub", "agent-8")));
    v.add(
        "close-other-close",
        "Nor is the record of another permit's close.",
        unused.on(RequestDraft::closing),
        cannotTell.on(d -> d.closing().claim("sub", "agent-8")));
    v.add(
        "close-purged",
        "The permit has paid, and its record is gone.",
        paid,
        cannotTell.on(d -> d.closing().at(EXP + 200_000).world("store", "purged")));
    v.add(
        "close-forgotten",
        "The store must have been whole from the skew before the permit's issue.",
        cannotTell.on(d -> d.closing().world("store_whole_since", IAT - 59)),
        cannotTell.on(d -> d.closing().at(LATER).world("store_whole_since", NOW)),
        unused.on(d -> d.closing().world("store_whole_since", IAT - 60)));
    v.couldNotCheck("consume-store")
        .permitUnusedWhen(
            "close-store-down", "The store is down.", d -> d.closing().world("store", "down"));
  }

  private static void refuses(
      Expect refusal, String id, String about, Consumer<RequestDraft> change) {
    refusal.permitUnusedWhen("close-checked-" + id, about, d -> change.accept(d.closing()));
  }

  private static RequestDraft onVariables(RequestDraft draft) {
    return draft
        .note("", "{\"a\":\".well-known\",\"b\":\"aadp-close\"}")
        .type(NOTE, "route", "POST /{a}/{b}");
  }
}
