package dev.boundpermit.testvectors;

import static dev.boundpermit.signedrequests.Baseline.AUDIENCE;
import static dev.boundpermit.signedrequests.Baseline.NOW;
import static dev.boundpermit.signedrequests.JsonTrees.ABSENT;
import static dev.boundpermit.signedrequests.JsonTrees.array;

import dev.boundpermit.signedrequests.Baseline;
import dev.boundpermit.signedrequests.Encodings;
import dev.boundpermit.signedrequests.RequestDraft;
import dev.boundpermit.signedrequests.TestKey;
import java.math.BigInteger;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.function.UnaryOperator;

/** Steps 2 and 3. */
final class IssuerVectors {
  private static final BigInteger GROUP_ORDER =
      BigInteger.TWO.pow(252).add(new BigInteger("27742317777372353535851937790883648493"));

  private IssuerVectors() {}

  static void addTo(Vectors v) {
    v.refused(2, "issuer-unknown")
        .when(
            "issuer-unlisted",
            "The issuer is not in the trust.",
            d -> d.claim("iss", "https://other.example"))
        .when(
            "issuer-unlisted-spelling",
            "Names compare exactly: this one ends in a slash.",
            d -> d.claim("iss", Baseline.ISSUER + '/'))
        .when(
            "issuer-not-after-passed",
            "The trust ended a second ago, and gets no skew.",
            d -> d.trusted("not_after", Instant.ofEpochSecond(NOW - 1).toString()));
    v.refused(2, "signature-invalid")
        .when(
            "issuer-key-other",
            "A stranger signed under the issuer's kid.",
            d -> d.issuer = TestKey.UNTRUSTED)
        .when(
            "issuer-key-of-another-issuer",
            "Another trusted issuer signed in this one's name.",
            d ->
                d.trust(
                            "issuers 1",
                            Baseline.issuer("https://second.example", TestKey.SECOND_ISSUER))
                        .issuer =
                    TestKey.SECOND_ISSUER)
        .when(
            "issuer-key-altered-payload",
            "The payload was changed after signing.",
            d -> {
              String signature = d.token().substring(d.token().lastIndexOf('.'));
              d.claim("sub", "agent-8").tokenEdit =
                  t -> t.substring(0, t.lastIndexOf('.')) + signature;
            })
        .when(
            "issuer-kid-unknown",
            "The kid is not listed, and every listed key has one.",
            d -> d.header("kid", "k2"))
        .when(
            "issuer-kid-absent",
            "The permit has no kid, and every listed key has one.",
            d -> d.header("kid", ABSENT))
        .when(
            "issuer-kid-names-other",
            "The kid names one listed key, and another signed.",
            d -> d.trusted("keys 1", TestKey.SECOND_ISSUER.jwk("k2")).header("kid", "k2"))
        .when(
            "issuer-kid-no-fallback",
            "The kid is listed, so the key without one is not tried.",
            d -> d.trusted("keys 1", TestKey.SECOND_ISSUER.jwk()).issuer = TestKey.SECOND_ISSUER)
        .when(
            "issuer-embedded-jwk",
            "The token brings the key that signed it.",
            d -> d.header("jwk", TestKey.UNTRUSTED.jwk("k1")).issuer = TestKey.UNTRUSTED)
        .when(
            "issuer-embedded-jku",
            "The token says where its key is.",
            d -> d.header("jku", "https://keys.invalid/set").issuer = TestKey.UNTRUSTED)
        .when(
            "issuer-signature-empty",
            "The signature is empty.",
            d -> signature(d, s -> new byte[0]))
        .when(
            "issuer-signature-long",
            "A byte follows the good signature.",
            d -> signature(d, s -> Arrays.copyOf(s, 65)))
        .when(
            "issuer-signature-unreduced",
            "The group's order was added to S.",
            d -> signature(d, IssuerVectors::unreduced));
    v.couldNotCheck("issuer-keys")
        .when(
            "issuer-keys-unreachable",
            "The issuer's key set cannot be fetched.",
            d -> d.trusted("keys", ABSENT).trusted("jwks_uri", "https://keys.invalid/set"));
    v.verified()
        .when(
            "issuer-not-after-last-second",
            "The trust holds through its last second.",
            d -> d.trusted("not_after", Instant.ofEpochSecond(NOW).toString()))
        .when(
            "issuer-kid-second",
            "The kid picks the second key.",
            d ->
                d.trusted("keys 1", TestKey.SECOND_ISSUER.jwk("k2")).header("kid", "k2").issuer =
                    TestKey.SECOND_ISSUER)
        .when(
            "issuer-kid-fallback",
            "The kid is not listed, so each key without one is tried.",
            d -> d.trusted("keys", array(TestKey.SECOND_ISSUER.jwk(), TestKey.ISSUER.jwk())))
        .when(
            "issuer-kid-none-at-all",
            "Neither the permit nor the key has a kid.",
            d -> d.trusted("keys", array(TestKey.ISSUER.jwk())).header("kid", ABSENT))
        .when(
            "issuer-embedded-ignored",
            "Keys in the token are ignored, and the listed one signed.",
            d -> d.header("jwk", TestKey.UNTRUSTED.jwk("k1")).header("x5c", array("AAAA")));
    v.refused(3, "audience-mismatch")
        .when(
            "audience-array-of-one",
            "An array is not the audience, even with it alone.",
            d -> d.claim("aud", array(AUDIENCE)))
        .when(
            "audience-case",
            "The audience is in other letter case.",
            d -> d.claim("aud", "https://Payments.example"))
        .when(
            "audience-null",
            "An aud that is null is present, and wrong.",
            d -> d.claim("aud", null));
  }

  /** Returns the same signature to a verifier that does not demand that S is reduced. */
  static byte[] unreduced(byte[] signature) {
    byte[] result = signature.clone();
    int carry = 0;
    for (int i = 0; i < 32; i++) {
      carry += (signature[32 + i] & 0xFF) + (GROUP_ORDER.shiftRight(8 * i).intValue() & 0xFF);
      result[32 + i] = (byte) carry;
      carry >>= 8;
    }
    return result;
  }

  private static void signature(RequestDraft draft, UnaryOperator<byte[]> edit) {
    draft.tokenEdit =
        token -> {
          int start = token.lastIndexOf('.') + 1;
          return token.substring(0, start)
              + Encodings.url64(edit.apply(Base64.getUrlDecoder().decode(token.substring(start))));
        };
  }
}
