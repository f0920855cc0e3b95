package dev.boundpermit.testvectors;

import static dev.boundpermit.signedrequests.Baseline.EXP;
import static dev.boundpermit.signedrequests.Baseline.IAT;
import static dev.boundpermit.signedrequests.Baseline.NOTE;
import static dev.boundpermit.signedrequests.Baseline.NOW;
import static dev.boundpermit.signedrequests.Baseline.TRANSFER;
import static dev.boundpermit.signedrequests.JsonTrees.object;
import static dev.boundpermit.signedrequests.JsonTrees.raw;

import java.math.BigInteger;

/** Step 4. */
final class LifetimeVectors {
  private LifetimeVectors() {}

  static void addTo(Vectors v) {
    BigInteger wrap = BigInteger.TWO.pow(64);
    v.refused(4, "lifetime-invalid")
        .when(
            "lifetime-integer-string",
            "The iat is a string.",
            d -> d.claim("iat", String.valueOf(IAT)))
        .when(
            "lifetime-integer-fraction",
            "The exp is spelled with a fraction of zero.",
            d -> d.claim("exp", raw(EXP + ".0")))
        .when(
            "lifetime-integer-exponent",
            "The nbf is spelled with an exponent.",
            d -> d.claim("nbf", raw("179e7")))
        .when(
            "lifetime-integer-null",
            "An exp that is null is present, and no integer.",
            d -> d.claim("exp", null))
        .when("lifetime-max-over", "The permit lives for 121 s.", d -> d.claim("exp", IAT + 121))
        .when(
            "lifetime-max-overflow",
            "In 64 bits, exp minus iat would be negative.",
            d -> d.claim("iat", Long.MIN_VALUE))
        .when(
            "lifetime-max-unknown-type",
            "An unknown type counts as 120 s, before step 5.",
            d -> d.entry("type", "other/1").claim("exp", IAT + 121))
        .when(
            "lifetime-type-over",
            "The type allows 59 s.",
            d -> d.type(TRANSFER, "max_lifetime_seconds", 59))
        .when(
            "lifetime-type-lowest",
            "Of two types, the lower limit counts.",
            d ->
                d.type(NOTE, "max_lifetime_seconds", 30)
                    .claim("authorization_details 1", object("type", NOTE)))
        .when("lifetime-order-iat", "The iat is after exp.", d -> d.claim("iat", EXP + 1))
        .when("lifetime-order-nbf", "The nbf is after exp.", d -> d.claim("nbf", EXP + 1));
    v.refused(4, "expired")
        .when("lifetime-end-over", "It is 61 s after exp.", d -> d.at(EXP + 61))
        .when(
            "lifetime-end-no-skew",
            "It is a second after exp, and the skew is 0.",
            d -> d.trust("clock_skew_seconds", 0).at(EXP + 1));
    v.refused(4, "not-yet-valid")
        .when(
            "lifetime-start-nbf",
            "The nbf is 61 s ahead.",
            d -> d.claim("nbf", NOW + 61).claim("exp", IAT + 120))
        .when(
            "lifetime-start-iat",
            "The iat is 61 s ahead, though nbf has passed.",
            d -> d.claim("iat", NOW + 61).claim("exp", NOW + 121))
        .when(
            "lifetime-start-wrapped",
            "Cut to 64 bits, these times would be right.",
            d ->
                d.claim("iat", wrap.add(BigInteger.valueOf(IAT)))
                    .claim("exp", wrap.add(BigInteger.valueOf(EXP))));
    v.verified()
        .when("lifetime-max-at", "The permit lives for 120 s.", d -> d.claim("exp", IAT + 120))
        .when(
            "lifetime-type-at",
            "The type allows exactly this life.",
            d -> d.type(TRANSFER, "max_lifetime_seconds", 60))
        .when(
            "lifetime-type-raised",
            "The type allows 300 s.",
            d -> d.type(TRANSFER, "max_lifetime_seconds", 300).claim("exp", IAT + 300))
        .when("lifetime-order-equal", "The three times are equal.", d -> d.claim("exp", IAT))
        .when("lifetime-end-at", "It is the last second of exp plus skew.", d -> d.at(EXP + 60))
        .when("lifetime-start-at", "It is the first second of nbf less skew.", d -> d.at(IAT - 60));
  }
}
