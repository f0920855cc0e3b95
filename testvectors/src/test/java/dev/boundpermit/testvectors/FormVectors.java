package dev.boundpermit.testvectors;

import static dev.boundpermit.signedrequests.JsonTrees.ABSENT;
import static dev.boundpermit.signedrequests.JsonTrees.array;
import static dev.boundpermit.signedrequests.JsonTrees.object;
import static dev.boundpermit.signedrequests.JsonTrees.raw;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;

import dev.boundpermit.signedrequests.Encodings;
import dev.boundpermit.signedrequests.RequestDraft;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;

/** Step 1. */
final class FormVectors {
  private FormVectors() {}

  static void addTo(Vectors v) {
    Expect malformed = v.refused(1, "malformed");
    malformed
        .when(
            "form-field-missing",
            "There is no permit.",
            d -> d.signed(w -> w.remove("AADP-Permit")))
        .when(
            "form-field-twice",
            "The permit's field is repeated.",
            d -> d.signed(w -> w.add("AADP-Permit", d.token())))
        .when(
            "form-field-list", "Two permits share one line.", d -> d.tokenEdit = t -> t + ", " + t)
        .when(
            "form-parts-two",
            "The token has no signature part.",
            d -> d.tokenEdit = t -> t.substring(0, t.lastIndexOf('.')))
        .when(
            "form-parts-four", "The token has a fourth part.", d -> d.tokenEdit = t -> t + ".AAAA")
        .when("form-base64-padded", "The signature is padded.", d -> d.tokenEdit = t -> t + "==")
        .when(
            "form-base64-stray-bits",
            "The signature's last character has unused bits set.",
            d ->
                d.tokenEdit =
                    t -> t.substring(0, t.length() - 1) + (char) (t.charAt(t.length() - 1) + 1))
        .when(
            "form-base64-alphabet",
            "A part has a character of standard base64.",
            d -> d.tokenEdit = t -> t.replaceFirst("\\.(.)(?=[^.]*$)", ".+"))
        .when(
            "form-base64-space",
            "There is a space inside the token.",
            d -> d.tokenEdit = t -> t.replaceFirst("\\.", ". "))
        .when("form-json-array", "The payload is an array.", d -> payload(d, p -> '[' + p + ']'))
        .when("form-json-header", "The header is not JSON.", d -> d.header("kid", raw("k1")))
        .when(
            "form-json-escape",
            "An escape's digits are not ASCII, though their low bytes are.",
            d -> payload(d, p -> p.replace("webshop", "\\uİİķķebshop")))
        .when("form-json-trailing", "Text follows the payload.", d -> payload(d, p -> p + "{}"))
        .when(
            "form-json-bom",
            "The payload starts with a byte order mark.",
            d -> payload(d, p -> '\uFEFF' + p))
        .when(
            "form-json-latin1",
            "The payload is not UTF-8.",
            d -> d.claim("sub", "agént").payloadBytes = p -> p.getBytes(ISO_8859_1))
        .when(
            "form-json-utf16",
            "The payload is UTF-16.",
            d -> d.payloadBytes = p -> p.getBytes(UTF_16LE))
        .when(
            "form-duplicate-claim",
            "A claim is given twice.",
            d -> d.claim("sub", raw("\"agent-7\",\"sub\":\"agent-7\"")))
        .when(
            "form-duplicate-escaped",
            "A claim is given twice, once with an escape.",
            d -> d.claim("sub", raw("\"agent-7\",\"\\u0073ub\":\"agent-8\"")))
        .when(
            "form-duplicate-nested",
            "A name is given twice, deep in a claim that is ignored.",
            d -> d.claim("extra", raw("[{\"a\":1,\"a\":1}]")))
        .when(
            "form-duplicate-header",
            "A header member is given twice.",
            d -> d.header("alg", raw("\"none\",\"alg\":\"EdDSA\"")))
        .when("form-typ-other", "The token is a plain JWT.", d -> d.header("typ", "JWT"))
        .when("form-typ-missing", "The token has no typ.", d -> d.header("typ", ABSENT))
        .when(
            "form-crit",
            "The header has crit.",
            d -> d.header("crit", array("b64")).header("b64", true))
        .when("form-crit-null", "A crit that is null is present.", d -> d.header("crit", null))
        .when("form-verdict-deny", "The verdict is deny.", d -> d.claim("verdict", "deny"))
        .when("form-verdict-null", "The verdict is null.", d -> d.claim("verdict", null))
        .when(
            "form-alg-none",
            "The alg is none, though the signature is good.",
            d -> d.header("alg", "none"))
        .when(
            "form-alg-hmac",
            "The alg is HS256, though the signature is good.",
            d -> d.header("alg", "HS256"))
        .when("form-alg-missing", "There is no alg.", d -> d.header("alg", ABSENT))
        .when(
            "form-parent-malformed",
            "A malformed permit with a parent is malformed.",
            d -> d.claim("parent", "p-0000").claim("sub", ""))
        .when("limit-permit-over", "The permit is just over 16 KiB.", d -> padTo(d, 16_385))
        .when(
            "limit-permit-depth-over",
            "The payload is nested 65 deep.",
            d -> d.claim("extra", raw("[".repeat(64) + "]".repeat(64))))
        .when(
            "limit-permit-number-over",
            "A number in the payload has 101 digits.",
            d -> d.claim("extra", raw("9".repeat(101))));
    for (String claim :
        List.of(
            "iss",
            "sub",
            "aud",
            "jti",
            "iat",
            "nbf",
            "exp",
            "authorization_details",
            "action_digest",
            "verdict",
            "currentness")) {
      malformed.when(
          "form-missing-" + claim.replace('_', '-'),
          "There is no " + claim + " claim.",
          d -> d.claim(claim, ABSENT));
    }
    for (String claim : List.of("iss", "sub", "jti")) {
      malformed
          .when(
              "form-text-" + claim + "-empty",
              "The " + claim + " is empty.",
              d -> d.claim(claim, ""))
          .when(
              "form-text-" + claim + "-number",
              "The " + claim + " is a number.",
              d -> d.claim(claim, 7));
    }
    v.refused(1, "chained-permit-unsupported")
        .when(
            "form-parent-null", "A parent that is null is present.", d -> d.claim("parent", null));
    v.verified()
        .when(
            "valid",
            "A request with nothing wrong: the worked example of the specification.",
            d -> d.claim("jti", "p-0001"))
        .when("form-alg-ed25519", "The alg has its newer name.", d -> d.header("alg", "Ed25519"))
        .when(
            "form-other-claims",
            "Optional and unknown claims do not matter.",
            d ->
                d.claim("tier", object("nominal", 2, "effective", 3))
                    .claim("policy_version", "v7")
                    .claim("extra", raw("[null,1.5]")))
        .when(
            "form-field-case",
            "Field names are in lower case, as in HTTP/2.",
            d ->
                d.sent(
                    w ->
                        w.headers.replaceAll(
                            line -> List.of(line.get(0).toLowerCase(Locale.ROOT), line.get(1)))))
        .when(
            "form-text-jti-counter",
            "The id is a counter, as onedoor writes it.",
            d -> d.claim("jti", "1"))
        .when("limit-permit-at", "The permit has exactly 16 KiB.", d -> padTo(d, 16_384))
        .when(
            "limit-permit-depth-at",
            "The payload is nested 64 deep.",
            d -> d.claim("extra", raw("[".repeat(63) + "]".repeat(63))));
  }

  private static void payload(RequestDraft draft, UnaryOperator<String> edit) {
    draft.payloadBytes = text -> Encodings.utf8(edit.apply(text));
  }

  /** Base64 skips every fourth length, so the header is padded too where the payload cannot do. */
  private static void padTo(RequestDraft draft, int length) {
    for (String spare : List.of("", "x", "xx")) {
      int missing = length - draft.header("pad", spare).claim("pad", "").token().length();
      for (int size = missing * 3 / 4 - 1; size <= missing * 3 / 4 + 1; size++) {
        if (draft.claim("pad", "x".repeat(size)).token().length() == length) {
          return;
        }
      }
    }
    throw new AssertionError("no token has " + length + " characters");
  }
}
