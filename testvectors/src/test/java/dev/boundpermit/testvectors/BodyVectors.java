package dev.boundpermit.testvectors;

import static dev.boundpermit.signedrequests.Baseline.BODY;
import static dev.boundpermit.signedrequests.Baseline.NOTE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.signedrequests.Encodings;
import dev.boundpermit.signedrequests.RequestDraft;
import java.util.Arrays;

/**
 * Step 9: the body. A refused request has the permit that a careless reading of it would match, so
 * that only the rule in question refuses it.
 */
final class BodyVectors {
  private static final String TYPE = "Content-Type";
  private static final String ENCODING = "Content-Encoding";
  private static final String FORM = "application/x-www-form-urlencoded";
  private static final int MIB = 1024 * 1024;

  private BodyVectors() {}

  static void addTo(Vectors v) {
    Expect mismatch = v.refused(9, "action-mismatch");
    media(v.verified(), mismatch);
    encodings(v.verified(), mismatch);
    json(v.verified(), mismatch);
    numbers(v.verified(), mismatch);
  }

  private static void media(Expect verified, Expect mismatch) {
    mismatch
        .permitUnusedWhen(
            "action-media-form-for-json", "JSON is sent as a form.", d -> d.field(TYPE, FORM))
        .when(
            "action-media-repeated",
            "Content-Type is repeated.",
            d -> d.signed(w -> w.add(TYPE, "application/json")))
        .when(
            "action-media-repeated-parameter",
            "Joined, two Content-Type lines would look like one.",
            d -> d.field(TYPE, "application/json;a=\"b").signed(w -> w.add(TYPE, "c\"")))
        .when("action-media-text", "JSON is sent as plain text.", d -> d.field(TYPE, "text/plain"))
        .when(
            "action-media-list",
            "A second type hides after a parameter.",
            d -> d.field(TYPE, "application/json; a=b, text/plain"))
        .when(
            "action-media-form-in-parameter",
            "The form's type hides in a parameter.",
            d -> d.field(TYPE, "application/json; a=\"" + FORM + '"'))
        .when(
            "action-media-form-in-subtype",
            "The form's type hides before +json.",
            d -> d.field(TYPE, FORM + "+json"))
        .when(
            "action-media-charset",
            "The charset is not UTF-8.",
            d -> d.field(TYPE, "application/json; charset=utf-7"))
        .when(
            "action-media-charset-second",
            "A second charset is not UTF-8.",
            d -> d.field(TYPE, "application/json; charset=utf-8; Charset=\"ibm037\""))
        .when(
            "action-form-as-json",
            "A form is sent as JSON.",
            d -> form(d, "a=1", "{\"a\":\"1\"}").field(TYPE, "application/json"))
        .when(
            "action-form-no-type",
            "A form has no Content-Type.",
            d -> form(d, "a=1", "{\"a\":\"1\"}").signed(w -> w.remove(TYPE)))
        .when(
            "action-form-charset",
            "A form's charset is not UTF-8.",
            d -> form(d, "a=1", "{\"a\":\"1\"}").field(TYPE, FORM + ";charset=iso-8859-1"))
        .when(
            "action-override-form-field",
            "A form has _method.",
            d -> form(d, "_method=DELETE", "{\"_method\":\"DELETE\"}"))
        .when(
            "action-override-form-field-escaped",
            "A form has _method, escaped and in capitals.",
            d -> form(d, "%5FMETHOD=DELETE", "{\"_METHOD\":\"DELETE\"}"))
        .when(
            "action-twice-form",
            "A form's field is given twice.",
            d -> form(d, "a=1&a=1", "{\"a\":\"1\"}"))
        .when(
            "action-escape-form",
            "A form has a bad escape.",
            d -> form(d, "a=100%", "{\"a\":\"100%\"}"));
    verified
        .when(
            "action-media-none", "JSON needs no Content-Type.", d -> d.signed(w -> w.remove(TYPE)))
        .when(
            "action-media-suffix",
            "The type ends in +json.",
            d -> d.field(TYPE, "application/merge-patch+json; version=2;"))
        .when(
            "action-media-utf8",
            "The charset is UTF-8, quoted and in capitals.",
            d -> d.field(TYPE, "Application/JSON ; Charset=\"UTF-8\""))
        .when(
            "action-form-fields",
            "A form's fields enter as strings.",
            d -> form(d, "to=caf%C3%A9+x&n=40.50", "{\"n\":\"40.50\",\"to\":\"café x\"}"))
        .when(
            "action-form-absent",
            "There is no body and no Content-Type.",
            d -> form(d, "", "{}").signed(w -> w.remove(TYPE)))
        .when("action-form-empty", "An empty form is an empty action.", d -> form(d, "", "{}"));
  }

  private static void encodings(Expect verified, Expect mismatch) {
    byte[] member = Encodings.gzip(BODY);
    byte[] damaged = member.clone();
    damaged[damaged.length - 5] ^= 1;
    mismatch
        .when("action-encoding-other", "The encoding is unknown.", d -> d.field(ENCODING, "br"))
        .when(
            "action-encoding-twice",
            "Two encodings are listed.",
            d -> gzip(d, member).signed(w -> w.add(ENCODING, "gzip")))
        .when(
            "action-gzip-plain",
            "The body is said to be gzip, and is not.",
            d -> d.field(ENCODING, "gzip"))
        .when(
            "action-gzip-second-member",
            "A second member follows.",
            d -> gzip(d, Encodings.join(member, Encodings.gzip(" "))))
        .when(
            "action-gzip-trailing-byte",
            "A zero byte follows the member.",
            d -> gzip(d, Encodings.join(member, new byte[1])))
        .when(
            "action-gzip-cut",
            "The member lacks its last byte.",
            d -> gzip(d, Arrays.copyOf(member, member.length - 1)))
        .when("action-gzip-checksum", "The member's checksum is wrong.", d -> gzip(d, damaged))
        .when(
            "limit-inflated-over",
            "The body inflates to a byte more than 1 MiB.",
            d -> gzip(d, Encodings.gzip(BODY, MIB + 1)));
    verified
        .when(
            "action-encoding-identity",
            "The encoding is identity.",
            d -> d.field(ENCODING, "identity"))
        .when(
            "action-gzip",
            "The body is inflated; its digest is of the bytes sent.",
            d -> gzip(d, member).field(ENCODING, "GZIP"))
        .when(
            "limit-inflated-at",
            "The body inflates to exactly 1 MiB.",
            d -> gzip(d, Encodings.gzip(BODY, MIB)));
  }

  private static void json(Expect verified, Expect mismatch) {
    String typed = "{\"type\":\"" + NOTE + "\"}";
    mismatch
        .when("action-json-trailing", "A second object follows.", d -> d.body(BODY + "{}"))
        .when("action-json-array", "The body is an array.", d -> d.note("[]", "[]"))
        .when("action-json-blank", "A body of spaces is not empty.", d -> d.note(" ", "{}"))
        .when(
            "action-json-bom",
            "The body starts with a byte order mark.",
            d -> d.body('\uFEFF' + BODY))
        .when(
            "action-json-escape",
            "An escape's digits are not ASCII, though their low bytes are.",
            d -> d.body(BODY.replace("webshop", "\\uİİķķebshop")))
        .when("action-json-comment", "The body has a comment.", d -> d.body("/**/" + BODY))
        .when(
            "action-json-not-utf8",
            "The body is not UTF-8.",
            d -> value(d, "", "\"\uFFFD\"").body("{\"a\":\"é\"}".getBytes(ISO_8859_1)))
        .when(
            "action-json-overlong",
            "The body has an overlong form of a slash.",
            d -> value(d, "", "\"/\"").body("{\"a\":\"À¯\"}".getBytes(ISO_8859_1)))
        .when("action-json-utf16", "The body is UTF-16.", d -> d.body(BODY.getBytes(UTF_16LE)))
        .when(
            "action-json-surrogate",
            "A lone surrogate, which Java would encode as a question mark.",
            d -> value(d, "\"\\ud800\"", "\"?\""))
        .when(
            "action-json-surrogate-escaped",
            "A lone surrogate, decided as its escape.",
            d -> value(d, "\"\\ud800\"", "\"\\ud800\""))
        .when(
            "action-twice-json",
            "A name is given twice.",
            d -> d.note("{\"a\":1,\"a\":1}", "{\"a\":1}"))
        .when(
            "action-twice-json-case",
            "A name is given again in capitals.",
            d -> d.note("{\"A\":1,\"a\":2}", "{\"A\":1,\"a\":2}"))
        .when(
            "action-twice-json-nested-case",
            "Deep inside, a name is given again in capitals.",
            d -> value(d, "[{\"B\":1,\"b\":2}]", "[{\"B\":1,\"b\":2}]"))
        .when(
            "action-type-member",
            "The action's own type member names its type.",
            d -> d.note(typed, typed))
        .when("limit-body-depth-over", "The body is nested 65 deep.", d -> nested(d, 64));
    verified
        .when("action-json-empty", "An empty body is an empty object.", d -> d.note("", "{}"))
        .when(
            "action-json-spelling",
            "Spaces, order and escapes do not change the action.",
            d -> d.body("\r\n{ \"payee\": \"w\\u0065bshop\",\n\t\"amount_eur\": \"40.00\" }\n"))
        .when(
            "action-json-canonical",
            "Names sort by UTF-16 units, and only controls are escaped.",
            d ->
                d.note(
                    "{\"\\ufb33\":[true,null],\"\\ud83d\\ude00\":\"\\/\\u000a\\u001F\\u20ac\"}",
                    "{\"😀\":\"/\\n\\u001f€\",\"\uFB33\":[true,null]}"))
        .when(
            "action-type-member-allowed",
            "The type has allow_type_member.",
            d -> d.note(typed, typed).type(NOTE, "allow_type_member", true))
        .when(
            "action-type-member-other",
            "A type member with another value is plain data.",
            d -> d.note("{\"type\":\"sepa\"}", "{\"type\":\"sepa\"}"))
        .when("limit-body-depth-at", "The body is nested 64 deep.", d -> nested(d, 63));
  }

  private static void numbers(Expect verified, Expect mismatch) {
    mismatch
        .when(
            "action-integer-neighbour",
            "Two integers that are one double are two actions.",
            d -> value(d, "9007199254740993", "9007199254740992"))
        .when(
            "action-decimal-lossy",
            "The number would change its value in canonical form.",
            d -> value(d, "0.10000000000000000001", "0.1"))
        .when(
            "action-decimal-as-string",
            "The decimal was decided as a string, and the type takes numbers.",
            d -> value(d, "40.50", "\"40.50\""))
        .when(
            "action-strings-as-number",
            "The decimal was decided as a number, and the type takes strings.",
            d -> strings(d, "40.50", "40.5"))
        .when(
            "action-strings-scale",
            "As strings, 40.5 and 40.50 differ.",
            d -> strings(d, "40.5", "\"40.50\""))
        .when(
            "limit-number-digits-over",
            "A number has 101 digits.",
            d -> value(d, "9".repeat(101), "9".repeat(101)))
        .when(
            "limit-number-exponent-over",
            "A number's exponent is 101.",
            d -> value(d, "1e101", "1e+101"));
    verified
        .when(
            "action-integer-long",
            "An integer keeps all its digits.",
            d ->
                value(
                    d,
                    "[9007199254740993,1000000000000000000000,-0]",
                    "[9007199254740993,1000000000000000000000,0]"))
        .when(
            "action-decimal-canonical",
            "Other numbers are written as RFC 8785 says.",
            d ->
                value(
                    d,
                    "[40.50,1.0,1E3,1e21,0.0000001,-0.0,2e23]",
                    "[40.5,1,1000,1e+21,1e-7,0,2e+23]"))
        .when(
            "action-strings",
            "With decimals as strings, only integers stay numbers.",
            d ->
                strings(
                    d,
                    "[40.50,{\"b\":1e3},0.0000001,0.10000000000000000001,7]",
                    "[\"40.50\",{\"b\":\"1E+3\"},\"1E-7\",\"0.10000000000000000001\",7]"))
        .when(
            "limit-number-at",
            "Numbers have 100 digits, and an exponent of 100.",
            d -> value(d, '[' + "9".repeat(100) + ",1e100]", '[' + "9".repeat(100) + ",1e+100]"));
  }

  @CanIgnoreReturnValue
  private static RequestDraft value(RequestDraft draft, String sent, String canonical) {
    return draft.note("{\"a\":" + sent + '}', "{\"a\":" + canonical + '}');
  }

  private static void nested(RequestDraft draft, int arrays) {
    String text = "[".repeat(arrays) + "]".repeat(arrays);
    value(draft, text, text);
  }

  private static void strings(RequestDraft draft, String sent, String canonical) {
    value(draft, sent, canonical).type(NOTE, "decimals", "strings");
  }

  @CanIgnoreReturnValue
  static RequestDraft form(RequestDraft draft, String sent, String canonical) {
    return draft.note(sent, canonical).type(NOTE, "body", "form").field(TYPE, FORM);
  }

  @CanIgnoreReturnValue
  private static RequestDraft gzip(RequestDraft draft, byte[] sent) {
    return draft.body(sent).field(ENCODING, "gzip");
  }
}
