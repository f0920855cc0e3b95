package dev.boundpermit.testvectors;

import static dev.boundpermit.signedrequests.Baseline.ISSUER;
import static dev.boundpermit.signedrequests.Baseline.NOW;
import static dev.boundpermit.signedrequests.JsonTrees.ABSENT;
import static dev.boundpermit.signedrequests.JsonTrees.object;

import dev.boundpermit.signedrequests.Baseline;
import dev.boundpermit.signedrequests.Encodings;
import dev.boundpermit.signedrequests.JsonTrees;
import dev.boundpermit.signedrequests.RequestDraft;
import dev.boundpermit.signedrequests.StatusListDraft;
import dev.boundpermit.signedrequests.TestKey;
import java.util.Arrays;
import java.util.function.Consumer;

/** Status lists, at step 10. */
final class StatusVectors {
  private StatusVectors() {}

  static void addTo(Vectors v) {
    v.verified()
        .when("status-entry-current", "The entry is 0, and its neighbours are not.", list(l -> {}))
        .when(
            "status-bits-1",
            "With one bit an entry, entry 3 is the fourth lowest.",
            list(l -> l.entries(1, 0b1111_0111)))
        .when(
            "status-bits-4",
            "With four bits, it is the second byte's high half.",
            list(l -> l.entries(4, 0xff, 0x0f)))
        .when(
            "status-bits-8",
            "With eight bits, it is the fourth byte, and the list's last.",
            list(l -> l.entries(8, 1, 1, 1, 0)))
        .when(
            "status-age-last-second", "The list is 30 s old.", list(l -> l.claim("iat", NOW - 30)))
        .when(
            "status-age-raised",
            "The trust allows an older list.",
            list(l -> l.claim("iat", NOW - 90))
                .andThen(d -> d.trusted("status_max_age_seconds", 90)))
        .when(
            "status-ahead-last-second",
            "The list is dated ahead by the skew.",
            list(l -> l.claim("iat", NOW + 60)))
        .when(
            "status-exp-last-second",
            "The list holds through its exp.",
            list(l -> l.claim("exp", NOW)))
        .when(
            "status-form-further-claims",
            "Other claims are ignored, ttl too.",
            list(l -> l.claim("ttl", 1).claim("iss", "other").claim("iat", NOW - 5)))
        .when(
            "status-key-second",
            "Another of the issuer's keys signed the list.",
            list(l -> l.by(TestKey.SECOND_ISSUER).header("kid", "k2"))
                .andThen(d -> d.trusted("keys 1", TestKey.SECOND_ISSUER.jwk("k2"))))
        .when(
            "status-uri-prefix-no-slash",
            "The prefix need not end in a slash.",
            list(l -> {}).andThen(d -> d.trusted("status_uri_prefix", ISSUER + "/status")))
        .when(
            "status-uri-dots-within",
            "Dots within a segment are no dot segment.",
            at(ISSUER + "/status/a..b/...c?x=/../"))
        .when(
            "status-unasked",
            "A time-bounded permit's list is not read.",
            list(l -> l.entries(1, 0xff)).andThen(d -> d.claim("currentness", "time-bounded")))
        .when(
            "currentness-minimum-met",
            "The permit has the mode that is demanded.",
            list(l -> {}).andThen(d -> d.trusted("min_currentness", "status-checked")));
    v.refused(10, "stale-policy")
        .when(
            "V17",
            "The policy was superseded, and the permit's entry is 1.",
            list(l -> l.entries(2, 0b01_00_00_00)))
        .when("status-entry-suspended", "The entry is 2.", list(l -> l.entries(2, 0b10_00_00_00)))
        .when(
            "status-entry-high",
            "The entry is 131, whose lowest bits spell 3.",
            list(l -> l.entries(8, 0, 0, 0, 131)));
    v.refused(10, "mandate-revoked")
        .when("status-entry-mandate", "The entry is 3.", list(l -> l.entries(2, 0b11_00_00_00)));
    v.add(
        "status-outage-unburned",
        "While the list is unreachable, the permit is not used up.",
        v.couldNotCheck("status").on(RequestDraft::statusChecked),
        v.verified().on(list(l -> {})));
    v.add(
        "status-entry-after-use",
        "A retry of a permit that was revoked after it paid is refused.",
        v.verified().on(list(l -> {})),
        v.refused(10, "stale-policy")
            .on(list(l -> l.entries(1, 0xff).claim("iat", NOW + 31)).andThen(d -> d.at(NOW + 31))));
    v.couldNotCheck("status")
        .when("status-claim-negative", "The index is negative.", index(-1))
        .when("status-claim-string", "The index is a string.", index("3"))
        .when(
            "status-claim-wrapped",
            "The index is 3 in its low 32 bits alone.",
            index((1L << 32) + 3))
        .when(
            "status-claim-no-uri",
            "The reference has no URI.",
            list(l -> {}).andThen(d -> d.claim("status status_list uri", ABSENT)))
        .when("status-index-past-end", "The list has eight entries, and the index is 8.", index(8))
        .when(
            "status-uri-no-prefix",
            "The trust gives the issuer no prefix.",
            list(l -> {}).andThen(d -> d.trusted("status_uri_prefix", ABSENT)))
        .when(
            "status-uri-other-host",
            "The list is at another host.",
            at("https://other.example/status/1"))
        .when(
            "status-uri-longer-segment",
            "The URI has the prefix, but not at a slash.",
            at(ISSUER + "/status-other/1")
                .andThen(d -> d.trusted("status_uri_prefix", ISSUER + "/status")))
        .when(
            "status-uri-longer-host",
            "The prefix is a host, and the URI's is longer.",
            at(ISSUER + ".other.example/1").andThen(d -> d.trusted("status_uri_prefix", ISSUER)))
        .when(
            "status-uri-user",
            "The prefix is a host, and the URI makes it a user.",
            at(ISSUER + "@other.example/1").andThen(d -> d.trusted("status_uri_prefix", ISSUER)))
        .when("status-uri-dot", "The URI has a dot segment.", at(ISSUER + "/status/./1"))
        .when(
            "status-uri-dots", "The URI climbs out of the prefix.", at(ISSUER + "/status/../admin"))
        .when("status-uri-dots-last", "The URI ends in a dot segment.", at(ISSUER + "/status/.."))
        .when(
            "status-uri-dots-encoded", "The dots are encoded.", at(ISSUER + "/status/%2e%2E/admin"))
        .when(
            "status-uri-dots-twice-encoded",
            "The dots are encoded twice.",
            at(ISSUER + "/status/%252e%252e/admin"))
        .when(
            "status-uri-dots-encoded-slash",
            "An encoded slash ends the dot segment.",
            at(ISSUER + "/status/..%2fadmin"))
        .when(
            "status-uri-dots-backslash", "A backslash ends it.", at(ISSUER + "/status/..%5cadmin"))
        .when(
            "status-uri-dots-parameter", "A semicolon ends it.", at(ISSUER + "/status/..;x/admin"))
        .when("status-uri-fragment", "The URI has a fragment.", at(ISSUER + "/status/1#x"))
        .when(
            "status-form-typ",
            "The token is of a permit's type.",
            list(l -> l.header("typ", "aadp-permit+jwt")))
        .when("status-form-alg", "The algorithm is another.", list(l -> l.header("alg", "none")))
        .when(
            "status-form-crit",
            "The header has crit.",
            list(l -> l.header("crit", JsonTrees.array("x"))))
        .when("status-key-other", "A stranger signed the list.", list(l -> l.by(TestKey.UNTRUSTED)))
        .when(
            "status-key-of-another-issuer",
            "Another trusted issuer signed the list.",
            list(l -> l.by(TestKey.SECOND_ISSUER))
                .andThen(
                    d ->
                        d.trust(
                            "issuers 1",
                            Baseline.issuer("https://second.example", TestKey.SECOND_ISSUER))))
        .when(
            "status-sub-other",
            "It is another of the issuer's lists.",
            list(l -> l.claim("sub", ISSUER + "/status/2")))
        .when("status-sub-missing", "The list has no sub.", list(l -> l.claim("sub", ABSENT)))
        .when(
            "status-age-over",
            "The list is 31 s old. Its age gets no skew.",
            list(l -> l.claim("iat", NOW - 31)))
        .when(
            "status-age-over-revoked",
            "An old list is no ground for a refusal either.",
            list(l -> l.claim("iat", NOW - 31).entries(1, 0xff)))
        .when("status-age-missing", "The list has no iat.", list(l -> l.claim("iat", ABSENT)))
        .when(
            "status-ahead-over",
            "The list is dated too far ahead.",
            list(l -> l.claim("iat", NOW + 61)))
        .when(
            "status-exp-passed",
            "The list's exp has passed. It gets no skew.",
            list(l -> l.claim("exp", NOW - 1)))
        .when("status-exp-null", "An exp that is null is present.", list(l -> l.claim("exp", null)))
        .when("status-bits-3", "An entry cannot have three bits.", list(l -> l.entries(3, 0, 0, 0)))
        .when(
            "status-lst-cut",
            "The compressed list has no checksum.",
            list(
                l ->
                    l.claim(
                        "status_list lst",
                        Encodings.url64(Arrays.copyOf(StatusListDraft.zlib(0, 0), 9)))))
        .when(
            "status-lst-plain",
            "The list is not compressed.",
            list(l -> l.claim("status_list lst", "AAAAAAAA")));
  }

  static Consumer<RequestDraft> list(Consumer<StatusListDraft> change) {
    return draft -> {
      StatusListDraft list = new StatusListDraft();
      change.accept(list);
      draft.statusChecked().world("status_lists", object(StatusListDraft.URL, list.token()));
    };
  }

  private static Consumer<RequestDraft> index(Object index) {
    return list(l -> {}).andThen(d -> d.claim("status status_list idx", index));
  }

  /** A good list is there, so only the URI's spelling can stand in the way. */
  private static Consumer<RequestDraft> at(String url) {
    return d ->
        d.statusChecked()
            .claim("status status_list uri", url)
            .world("status_lists", object(url, new StatusListDraft().claim("sub", url).token()));
  }
}
