package dev.boundpermit.testvectors;

import static dev.boundpermit.signedrequests.Baseline.CANONICAL;
import static dev.boundpermit.signedrequests.Baseline.EXP;
import static dev.boundpermit.signedrequests.Baseline.NOTE;
import static dev.boundpermit.signedrequests.Baseline.NOW;
import static dev.boundpermit.signedrequests.JsonTrees.array;
import static dev.boundpermit.signedrequests.JsonTrees.object;

import dev.boundpermit.signedrequests.Baseline;
import dev.boundpermit.signedrequests.RequestDraft;
import dev.boundpermit.signedrequests.TestKey;

/** Step 13. */
final class ConsumeVectors {
  private ConsumeVectors() {}

  static void addTo(Vectors v) {
    Expect.Turn first = v.verified().asIs();
    Expect.Turn open = v.verified().on(d -> d.leftOpen = true);
    Expect other = v.conflict(false);
    v.add(
        "consume-open-same",
        "The first attempt is still running.",
        open,
        v.conflict(true).asIs(),
        v.conflict(true).on(d -> d.at(EXP + 60)));
    v.add(
        "consume-open-other",
        "Another request has the id of one that is running.",
        open,
        other.on(d -> d.body(CANONICAL)));
    v.add(
        "consume-same-new-signature",
        "A retry is signed anew, and has other fields.",
        first,
        v.repeat().on(d -> d.at(NOW + 20).field("X-Attempt", "2")));
    v.add(
        "consume-same-empty-query",
        "A question mark was added on the way, which no signature covers.",
        v.verified().on(d -> d.sent(w -> w.target += "?")),
        v.repeat().asIs());
    v.add(
        "consume-same-checked-again",
        "A retry passes the other steps too.",
        first,
        v.refused(12, "local-policy").on(d -> d.world("local_policy", "deny")),
        v.repeat().asIs(),
        v.refused(4, "expired").on(d -> d.at(EXP + 61)));
    v.add(
        "consume-other-body",
        "The same action in other bytes is another request.",
        first,
        other.on(d -> d.body(CANONICAL)));
    v.add(
        "consume-other-target",
        "The same action under another target is another request.",
        v.verified().on(d -> memo(d, "a+b")),
        other.on(d -> memo(d, "a%20b")));
    v.add(
        "consume-other-method",
        "A permit for two types opens one request.",
        v.verified().on(d -> twoMethods(d, "POST")),
        other.on(d -> twoMethods(d, "PUT")));
    v.add(
        "consume-other-permit",
        "An issuer repeats an id: the second agent does not get the first one's result.",
        v.verified().on(d -> d.trust("presenter_keys 1", TestKey.UNTRUSTED.jwk())),
        other.on(
            d ->
                d.claim("cnf jkt", TestKey.UNTRUSTED.thumbprint())
                        .parameter("keyid", TestKey.UNTRUSTED.thumbprint())
                        .presenter =
                    TestKey.UNTRUSTED));
    v.add(
        "consume-id-new",
        "Another id is another permit.",
        first,
        v.verified().on(d -> d.claim("jti", "p-0002")));
    v.add(
        "consume-id-per-issuer",
        "Two issuers' ids do not meet, even where their texts joined would.",
        v.verified()
            .on(
                d ->
                    d.claim("jti", "/b1")
                        .trust(
                            "issuers 1",
                            Baseline.issuer(Baseline.ISSUER + "/b", TestKey.SECOND_ISSUER))),
        v.verified()
            .on(
                d ->
                    d.claim("iss", Baseline.ISSUER + "/b").claim("jti", "1").issuer =
                        TestKey.SECOND_ISSUER),
        v.verified().on(d -> d.claim("jti", "1")));
    String longId = "7".repeat(5000);
    v.add(
        "consume-id-long",
        "Ids of thousands of characters differ in the last.",
        v.verified().on(d -> d.claim("jti", longId + 'a')),
        v.verified().on(d -> d.claim("jti", longId + 'b')));
    v.add(
        "consume-down-repeat",
        "While the store is down, a retry is not answered.",
        first,
        v.couldNotCheck("consume-store").on(d -> d.world("store", "down")),
        v.repeat().asIs());
    Expect.Turn purgeLater =
        v.refused(4, "expired").on(d -> d.at(EXP + 200_000).world("store", "purged"));
    v.add(
        "consume-purge-clock-back",
        "After a purge the clock goes back: permits that old are refused, and later ones are not.",
        first,
        purgeLater,
        v.refused(13, "expired").asIs(),
        v.refused(13, "expired").on(d -> d.claim("jti", "p-0002")),
        v.verified().on(d -> d.claim("jti", "p-0003").claim("exp", EXP + 1)));
    v.add(
        "consume-purge-not-early",
        "A record is kept while its permit can be presented.",
        first,
        v.repeat().on(d -> d.at(EXP + 60).world("store", "purged")));
    v.add(
        "consume-purge-keeps-open",
        "An open record is never purged.",
        open,
        purgeLater,
        v.conflict(true).asIs());
    v.add(
        "consume-purge-read-only",
        "An open record of a read-only type is purged, and its permit stays used.",
        v.verified().on(d -> d.type(Baseline.TRANSFER, "read_only", true).leftOpen = true),
        purgeLater,
        v.refused(13, "expired").asIs());
  }

  private static void memo(RequestDraft draft, String spelling) {
    draft
        .note("", "{\"memo\":\"a b\"}")
        .type(NOTE, "query", array("memo"))
        .target("/v1/notes?memo=" + spelling);
  }

  private static void twoMethods(RequestDraft draft, String method) {
    draft
        .type(NOTE, "route", "PUT /v1/transfers")
        .claim("authorization_details 1", object("type", NOTE))
        .signed(wire -> wire.method = method);
  }
}
