package dev.boundpermit.testvectors;

import static dev.boundpermit.signedrequests.Baseline.BODY;
import static dev.boundpermit.signedrequests.Baseline.CANONICAL;
import static dev.boundpermit.signedrequests.Baseline.EXP;
import static dev.boundpermit.signedrequests.Baseline.IAT;
import static dev.boundpermit.signedrequests.Baseline.NOTE;
import static dev.boundpermit.signedrequests.Baseline.NOW;
import static dev.boundpermit.signedrequests.Baseline.TRANSFER;
import static dev.boundpermit.signedrequests.JsonTrees.ABSENT;
import static dev.boundpermit.signedrequests.JsonTrees.array;
import static dev.boundpermit.signedrequests.JsonTrees.object;
import static dev.boundpermit.signedrequests.JsonTrees.raw;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.signedrequests.Encodings;
import dev.boundpermit.signedrequests.MutableRequest;
import dev.boundpermit.signedrequests.RequestDraft;
import dev.boundpermit.signedrequests.TestKey;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;

/** Steps 7 and 8. */
final class SignatureVectors {
  private static final String DIGEST = "Content-Digest";
  private static final String INPUT = "Signature-Input";
  private static final String SIGNATURE = "Signature";
  private static final String KEY = "Idempotency-Key";
  private static final String PROXY_INPUT = "proxy=(\"@method\");created=1;keyid=\"proxy\"";

  private SignatureVectors() {}

  static void addTo(Vectors v) {
    content(v);
    binding(v);
    validity(v);
    spellings(v);
  }

  private static void content(Vectors v) {
    v.refused(7, "content-mismatch")
        .when(
            "content-missing", "There is no Content-Digest.", d -> d.signed(w -> w.remove(DIGEST)))
        .when(
            "content-missing-empty-body",
            "An empty body needs its digest too.",
            d -> d.note("", "{}").signed(w -> w.remove(DIGEST)))
        .when(
            "content-other-algorithm",
            "There is no sha-256 member.",
            d -> d.signed(w -> w.edit(DIGEST, f -> f.replace("256=", "512="))))
        .when(
            "content-not-bytes",
            "The digest is a string.",
            d -> d.signed(w -> w.edit(DIGEST, f -> f.replace(':', '"'))))
        .when(
            "content-unparsable",
            "The field is no dictionary.",
            d -> d.signed(w -> w.edit(DIGEST, f -> f + ",")))
        .when(
            "content-last-member",
            "Of two sha-256 members the last counts, and it is wrong.",
            d -> d.signed(w -> w.add(DIGEST, Encodings.digest(new byte[1]))))
        .when(
            "content-of-inflated",
            "The digest is of the inflated body.",
            d ->
                d.body(Encodings.gzip(BODY))
                    .field("Content-Encoding", "gzip")
                    .field(DIGEST, Encodings.digest(Encodings.utf8(BODY))))
        .when(
            "limit-digest-over",
            "Content-Digest is just over 16 KiB.",
            d -> d.signed(w -> pad(w, DIGEST, 16_385)));
    v.verified()
        .when(
            "limit-digest-at",
            "Content-Digest has exactly 16 KiB.",
            d -> d.signed(w -> pad(w, DIGEST, 16_384)))
        .when(
            "content-other-members",
            "Other members are ignored, even wrong ones.",
            d -> d.signed(w -> w.edit(DIGEST, f -> "sha-512=:AAAA:, " + f + ", md5=:AAAA:")));
  }

  private static void binding(Vectors v) {
    Expect incomplete = v.refused(8, "binding-incomplete");
    incomplete
        .when("signature-cnf-missing", "The permit has no cnf.", d -> d.claim("cnf", ABSENT))
        .when(
            "signature-cnf-jwk",
            "The permit's cnf has a key in place of jkt.",
            d -> d.claim("cnf", object("jwk", TestKey.AGENT.jwk())))
        .when("signature-cnf-number", "The jkt is a number.", d -> d.claim("cnf jkt", 7))
        .when(
            "signature-cnf-first",
            "A missing cnf is found before a missing signature.",
            d -> d.claim("cnf", ABSENT).sent(w -> w.remove(SIGNATURE)))
        .when(
            "signature-keyid-none", "No signature has a keyid.", d -> d.parameter("keyid", ABSENT))
        .when(
            "signature-covers-parameter",
            "Content-Digest is covered only with a parameter.",
            d ->
                d.cover("content-digest;sf", Encodings.digest(Encodings.utf8(BODY)))
                    .covered
                    .remove("content-digest"))
        .when(
            "signature-covers-no-list",
            "The signature's input is an item, not a list.",
            d -> d.sent(w -> w.edit(INPUT, f -> f.replaceFirst("\\(.*\\)", "1"))))
        .when(
            "signature-covers-before-key",
            "Coverage is judged before the key is looked up.",
            d -> d.trust("presenter_keys", array()).covered.remove("@path"))
        .when(
            "signature-created-missing",
            "The signature has no created.",
            d -> d.parameter("created", ABSENT))
        .when(
            "signature-idempotency-other",
            "Idempotency-Key is another id.",
            d -> d.field(KEY, "\"p-0002\""))
        .when(
            "signature-idempotency-missing",
            "There is no Idempotency-Key.",
            d -> d.signed(w -> w.remove(KEY)))
        .when(
            "signature-idempotency-twice",
            "Idempotency-Key is repeated.",
            d -> d.signed(w -> w.add(KEY, w.get(KEY))));
    for (String component : RequestDraft.REQUIRED_COMPONENTS) {
      incomplete.when(
          "signature-covers-no-" + component.replace("@", ""),
          "The signature leaves out " + component + '.',
          d -> d.covered.remove(component));
    }
    v.refused(8, "request-signature-missing")
        .when(
            "signature-field-no-input",
            "There is no Signature-Input.",
            d -> d.sent(w -> w.remove(INPUT)))
        .when(
            "signature-field-no-signature",
            "There is no Signature.",
            d -> d.sent(w -> w.remove(SIGNATURE)))
        .when(
            "signature-field-blank", "Signature is blank.", d -> d.sent(w -> w.set(SIGNATURE, "")));
    v.refused(8, "presenter-key-mismatch")
        .when(
            "signature-keyid-other",
            "The right key signed under another keyid.",
            d -> d.parameter("keyid", "agent-key-1"))
        .when(
            "signature-key-found-other",
            "The directory answers with a stranger's key, which signed.",
            d -> directory(d, TestKey.UNTRUSTED).presenter = TestKey.UNTRUSTED);
    v.couldNotCheck("presenter-key-directory")
        .when(
            "signature-key-unknown",
            "The recipient does not have the key.",
            d -> d.trust("presenter_keys", array(TestKey.UNTRUSTED.jwk())))
        .when(
            "signature-key-unknown-before-times",
            "The key is looked up before created is judged.",
            d -> d.trust("presenter_keys", array()).parameter("created", 1));
    v.verified()
        .when("signature-key-found", "The directory has the key.", d -> directory(d, TestKey.AGENT))
        .when(
            "signature-idempotency-bare",
            "Idempotency-Key is not quoted.",
            d -> d.claim("jti", "1").field(KEY, "1"))
        .when(
            "signature-idempotency-escaped",
            "The id has a quote and a backslash.",
            d -> d.claim("jti", "a\"b\\c"));
  }

  private static void validity(Vectors v) {
    v.refused(8, "request-signature-invalid")
        .when(
            "signature-parse-input",
            "Signature-Input is no dictionary.",
            d -> d.sent(w -> w.edit(INPUT, f -> f.replace(")", ""))))
        .when(
            "signature-parse-signature",
            "Signature is no dictionary.",
            d -> d.sent(w -> w.edit(SIGNATURE, f -> f + "!")))
        .when(
            "signature-parse-before-keyid",
            "The fields are parsed before a keyid is sought.",
            d -> d.parameter("keyid", ABSENT).sent(w -> w.edit(SIGNATURE, f -> f + "!")))
        .when("signature-alg-other", "The alg is another.", d -> d.parameter("alg", "hmac-sha256"))
        .when(
            "signature-alg-token",
            "The alg is a token, not a string.",
            d -> d.parameter("alg", raw("ed25519")))
        .when(
            "signature-created-early",
            "It was created 61 s before iat.",
            d -> d.parameter("created", IAT - 61))
        .when(
            "signature-created-ahead",
            "It was created 61 s ahead.",
            d -> d.parameter("created", NOW + 61))
        .when(
            "signature-created-string",
            "The created is a string.",
            d -> d.parameter("created", String.valueOf(NOW)))
        .when(
            "signature-expires-passed",
            "It expired 61 s ago.",
            d -> d.parameter("expires", NOW - 61))
        .when(
            "signature-expires-string",
            "The expires is a string.",
            d -> d.parameter("expires", "never"))
        .when(
            "signature-component-repeated",
            "A component is covered twice.",
            d -> d.covered.add("@method"))
        .when(
            "signature-component-absent",
            "A covered field is not in the request.",
            d -> d.cover("x-trace", ""))
        .when(
            "signature-component-unknown",
            "A response's component is covered.",
            d -> d.cover("@status", "200"))
        .when(
            "signature-label-missing",
            "Signature has another label.",
            d -> d.sent(w -> w.edit(SIGNATURE, f -> f.replace("sig1=", "sig2="))))
        .when(
            "signature-label-not-bytes",
            "The signature is a string.",
            d -> d.sent(w -> w.edit(SIGNATURE, f -> f.replace(':', '"'))))
        .when(
            "signature-bytes-other-key",
            "A thief signs under the agent's keyid.",
            d -> d.presenter = TestKey.UNTRUSTED)
        .when(
            "signature-bytes-long",
            "A byte follows the good signature.",
            d -> bytes(d, s -> Arrays.copyOf(s, 65)))
        .when(
            "signature-bytes-unreduced",
            "The group's order was added to S.",
            d -> bytes(d, IssuerVectors::unreduced))
        .when(
            "signature-changed-method",
            "The method was changed after signing.",
            d -> d.sent(w -> w.method = "PUT"))
        .when(
            "signature-changed-authority",
            "The request went to another host than was signed.",
            d -> d.sent(w -> w.authority = "payments.example:8443"))
        .when(
            "signature-changed-query",
            "A query was added after signing.",
            d -> d.sent(w -> w.target += "?memo=x"))
        .when(
            "signature-changed-escape",
            "The path's spelling was changed after signing.",
            d -> d.sent(w -> w.target = "/v1/transfer%73"))
        .when(
            "signature-changed-body",
            "The body and its digest were both changed after signing.",
            d ->
                d.sent(w -> w.body = Encodings.utf8(CANONICAL))
                    .sent(w -> w.set(DIGEST, Encodings.digest(w.body))))
        .when(
            "signature-changed-permit",
            "The permit was swapped for another good one with its id.",
            d -> d.sent(w -> w.set("AADP-Permit", d.claim("exp", EXP + 1).token())))
        .when(
            "signature-changed-extra",
            "A further covered field was changed.",
            d ->
                d.cover("content-type", "application/json")
                    .sent(w -> w.set("Content-Type", "application/x+json")))
        .when(
            "signature-query-empty-with-query",
            "The empty form does not stand for a query that is there.",
            d ->
                d.type(TRANSFER, "query", array("memo"))
                    .target("/v1/transfers?memo=x")
                    .cover("@query", ""))
        .when(
            "signature-several-first-counts",
            "The first signature with the keyid is bad, and a good one follows.",
            d ->
                d.sent(w -> w.edit(INPUT, f -> f.replace("sig1=", "sig0=") + ", " + f))
                    .sent(w -> w.add(SIGNATURE, "sig0=:" + Encodings.base64(new byte[64]) + ":")))
        .when(
            "limit-signature-over", "Signature is just over 16 KiB.", d -> padSignature(d, 16_385));
    v.verified()
        .when("signature-alg-absent", "There is no alg.", d -> d.parameter("alg", ABSENT))
        .when(
            "signature-created-earliest",
            "It was created 60 s before iat.",
            d -> d.parameter("created", IAT - 60))
        .when(
            "signature-created-latest",
            "It was created 60 s ahead.",
            d -> d.parameter("created", NOW + 60))
        .when(
            "signature-expires-last-second",
            "It expired 60 s ago.",
            d -> d.parameter("expires", NOW - 60))
        .when("limit-signature-at", "Signature has exactly 16 KiB.", d -> padSignature(d, 16_384));
  }

  private static void spellings(Vectors v) {
    v.verified()
        .when(
            "signature-spelling-label",
            "The label is another.",
            d ->
                d.sent(
                    w ->
                        List.of(INPUT, SIGNATURE)
                            .forEach(name -> w.edit(name, f -> f.replace("sig1=", "agent=")))))
        .when(
            "signature-spelling-order",
            "Components and parameters are in another order.",
            d ->
                Collections.reverse(
                    d.parameter("created", ABSENT).parameter("created", NOW).covered))
        .when(
            "signature-spelling-parameters",
            "There are further parameters.",
            d -> d.parameter("nonce", "n-1").parameter("tag", "aadp").parameter("x", raw("?0")))
        .when(
            "signature-spelling-spaces",
            "The input has optional spaces, which the base has not.",
            d -> d.sent(w -> w.edit(INPUT, f -> f.replace("(", "( ").replace(";", "; "))))
        .when(
            "signature-spelling-derived",
            "Every other derived component is covered too.",
            d ->
                d.note("", "{\"q\":\"a b\"}")
                    .type(NOTE, "query", array("q"))
                    .target("/v1/notes?q=a+b")
                    .cover("@scheme", "https")
                    .cover("@target-uri", "https://payments.example/v1/notes?q=a+b")
                    .cover("@request-target", "/v1/notes?q=a+b")
                    .cover("@query-param;name=\"q\"", "a%20b"))
        .when(
            "signature-spelling-field-parameters",
            "Fields are covered with sf, key and bs too.",
            d ->
                d.field("X-Dict", "a=1,  b=(x  y)")
                    .cover("x-dict;key=\"b\"", "(x y)")
                    .cover("content-digest;sf", Encodings.digest(Encodings.utf8(BODY)))
                    .cover(
                        "x-dict;bs",
                        ':' + Encodings.base64(Encodings.utf8("a=1,  b=(x  y)")) + ':'))
        .when(
            "signature-several-proxy-first",
            "A proxy's signature stands first on the line.",
            d ->
                d.sent(w -> w.edit(INPUT, f -> PROXY_INPUT + ", " + f))
                    .sent(w -> w.edit(SIGNATURE, f -> "proxy=:AAAA:, " + f)))
        .when(
            "signature-several-lines",
            "A proxy's signature is on lines of its own.",
            d -> d.sent(w -> w.add(INPUT, PROXY_INPUT)).sent(w -> w.add(SIGNATURE, "proxy=:AAAA:")))
        .when(
            "signature-query-empty",
            "With no query, the signature is over the empty text.",
            d -> d.cover("@query", ""))
        .when(
            "signature-query-bare-mark",
            "A question mark alone is no query.",
            d -> d.target("/v1/transfers?"))
        .when(
            "signature-authority-normalized",
            "The host has capitals and the default port.",
            d -> d.sent(w -> w.authority = "Payments.EXAMPLE:443"))
        .when(
            "signature-authority-port",
            "Port 443 is not the default of http, and is signed.",
            d ->
                d.signed(w -> w.scheme = "http").signed(w -> w.authority = "payments.example:443"));
  }

  @CanIgnoreReturnValue
  private static RequestDraft directory(RequestDraft draft, TestKey answer) {
    return draft
        .trust("presenter_keys", array())
        .world("presenter_directory", object(TestKey.AGENT.thumbprint(), answer.jwk()));
  }

  private static void bytes(RequestDraft draft, UnaryOperator<byte[]> edit) {
    draft.sent(
        w ->
            w.edit(
                SIGNATURE,
                f ->
                    "sig1=:"
                        + Encodings.base64(
                            edit.apply(Base64.getDecoder().decode(f.substring(6, f.length() - 1))))
                        + ':'));
  }

  private static void padSignature(RequestDraft draft, int length) {
    draft.sent(w -> pad(w, SIGNATURE, length));
  }

  private static void pad(MutableRequest wire, String field, int length) {
    wire.edit(field, f -> f + ", pad=" + "x".repeat(length - f.length() - 6));
  }
}
