package dev.boundpermit.testvectors;

import static dev.boundpermit.signedrequests.JsonTrees.ABSENT;
import static dev.boundpermit.signedrequests.JsonTrees.array;
import static dev.boundpermit.signedrequests.JsonTrees.object;

import dev.boundpermit.signedrequests.Baseline;
import dev.boundpermit.signedrequests.Encodings;
import dev.boundpermit.signedrequests.RequestDraft;
import dev.boundpermit.signedrequests.TestKey;
import java.net.URL;
import java.util.Map;
import java.util.function.Consumer;

/** Key sets, at steps 2 and 8. */
final class KeySetVectors {
  private static final String URL = Baseline.ISSUER + "/keys";

  private KeySetVectors() {}

  static void addTo(Vectors v) {
    Object rsa = object("kty", "RSA", "kid", "k1", "n", "AQAB", "e", "AQAB");
    Object smallOrder =
        object("kty", "OKP", "crv", "Ed25519", "kid", "k1", "x", "AQ" + "A".repeat(41));
    Map<String, Object> exposed = TestKey.ISSUER.jwk("k1");
    exposed.put("d", Encodings.url64(TestKey.seeded("ISSUER")));
    v.verified()
        .when(
            "keyset-issuer-found",
            "The issuer's key is in its set.",
            issuers(TestKey.UNTRUSTED.jwk("k0"), TestKey.ISSUER.jwk("k1")))
        .when(
            "keyset-issuer-no-kid",
            "A key with no kid is tried.",
            issuers(TestKey.UNTRUSTED.jwk(), TestKey.ISSUER.jwk()))
        .when(
            "keyset-member-others",
            "Members that are no Ed25519 keys are passed over.",
            issuers(rsa, "text", TestKey.ISSUER.jwk("k1")))
        .when(
            "keyset-presenter-found",
            "The presenter's key is in a set.",
            presenters(TestKey.AGENT.jwk("any")))
        .when(
            "keyset-presenter-listed",
            "A listed key needs no set.",
            d -> d.trust("presenter_jwks_uri", URL))
        .when(
            "keyset-presenter-directory",
            "A set that is unreachable does not hide the directory.",
            d ->
                d.trust("presenter_keys", array())
                    .trust("presenter_jwks_uri", URL)
                    .world(
                        "presenter_directory",
                        object(TestKey.AGENT.thumbprint(), TestKey.AGENT.jwk())));
    v.refused(2, "signature-invalid")
        .when(
            "keyset-issuer-other-key",
            "The set has another key under that kid.",
            issuers(TestKey.UNTRUSTED.jwk("k1"), TestKey.ISSUER.jwk()))
        .when(
            "keyset-issuer-absent",
            "A set that was fetched for this request lacks the kid.",
            issuers(TestKey.ISSUER.jwk("k2")))
        .when("keyset-issuer-empty", "The issuer has withdrawn every key.", issuers())
        .when(
            "keyset-member-private",
            "A key that was published with its secret is passed over.",
            issuers(exposed))
        .when(
            "keyset-member-small-order",
            "So is one under which anyone can sign.",
            issuers(smallOrder)
                .andThen(
                    d ->
                        d.tokenEdit =
                            token ->
                                token.substring(0, token.lastIndexOf('.'))
                                    + ".AQ"
                                    + "A".repeat(84)));
    v.couldNotCheck("issuer-keys")
        .when(
            "issuer-keys-not-a-set",
            "What is at the address is a key, not a set.",
            issuers().andThen(d -> d.world("key_sets", object(URL, TestKey.ISSUER.jwk("k1")))));
    v.couldNotCheck("presenter-key-directory")
        .when(
            "keyset-presenter-absent",
            "The set lacks the presenter's key.",
            presenters(TestKey.UNTRUSTED.jwk()));
  }

  private static Consumer<RequestDraft> issuers(Object... keys) {
    return d ->
        d.trusted("keys", ABSENT)
            .trusted("jwks_uri", URL)
            .world("key_sets", object(URL, object("keys", array(keys))));
  }

  private static Consumer<RequestDraft> presenters(Object... keys) {
    return d ->
        d.trust("presenter_keys", array())
            .trust("presenter_jwks_uri", URL)
            .world("key_sets", object(URL, object("keys", array(keys))));
  }
}
