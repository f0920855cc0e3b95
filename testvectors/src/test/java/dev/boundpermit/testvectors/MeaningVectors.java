package dev.boundpermit.testvectors;

import static dev.boundpermit.signedrequests.Baseline.NOTE;
import static dev.boundpermit.signedrequests.JsonTrees.array;
import static dev.boundpermit.testvectors.BodyVectors.form;
import static dev.boundpermit.testvectors.RouteVectors.query;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.signedrequests.RequestDraft;
import java.util.List;
import java.util.Locale;

/**
 * Step 9: requests that match their permit's digest, and that a service would still read as another
 * action.
 */
final class MeaningVectors {
  private static final String DRAFTS = "{\"status\":\"draft\"}";

  private MeaningVectors() {}

  static void addTo(Vectors v) {
    Expect mismatch = v.refused(9, "action-mismatch");
    sources(v.verified(), mismatch);
    twins(v.verified(), mismatch);
    formTwins(v.verified(), mismatch);
    pairs(v.verified(), mismatch);
  }

  private static void sources(Expect verified, Expect mismatch) {
    for (String method : List.of("GET", "HEAD", "DELETE")) {
      mismatch.when(
          "action-body-none-" + method.toLowerCase(Locale.ROOT),
          "A " + method + " has a body, which its type does not ask for.",
          d -> orders(d, method, DRAFTS));
    }
    mismatch
        .when(
            "action-body-none-stated",
            "The type of a POST takes no body, and there is one.",
            d -> d.note("{}", "{}").type(NOTE, "body", "none"))
        .when(
            "action-listed-in-delete-body",
            "The filter of a DELETE is in its body, where the service does not look.",
            d -> orders(d, "DELETE", DRAFTS).type(NOTE, "query", array("status")))
        .when(
            "action-listed-in-json",
            "A listed query parameter is sent in the JSON body instead.",
            d -> orders(d, "POST", DRAFTS).type(NOTE, "query", array("status")))
        .when(
            "action-listed-in-json-twin",
            "The body has a twin of a listed query parameter.",
            d -> d.note(DRAFTS, DRAFTS).type(NOTE, "query", array("Status")))
        .when(
            "action-listed-in-form",
            "A listed query parameter is sent in the form instead.",
            d -> form(d, "status=draft", DRAFTS).type(NOTE, "query", array("status")))
        .when(
            "action-listed-in-form-brackets",
            "The form has a listed query parameter's name in brackets.",
            d ->
                form(d, "[status]=draft", "{\"[status]\":\"draft\"}")
                    .type(NOTE, "query", array("status")))
        .when(
            "action-override-json-member",
            "A JSON body has _method.",
            d -> d.note("{\"_method\":\"DELETE\"}", "{\"_method\":\"DELETE\"}"))
        .when(
            "action-override-form-field-dot",
            "A form has .method, which PHP reads as _method.",
            d -> form(d, ".method=DELETE", "{\".method\":\"DELETE\"}"));
    verified
        .when(
            "action-body-stated",
            "The type of a DELETE asks for a JSON body.",
            d -> orders(d, "DELETE", DRAFTS).type(NOTE, "body", "json"))
        .when(
            "action-query-delete",
            "The filter of a DELETE is in its query.",
            d ->
                orders(d, "DELETE", "")
                    .type(NOTE, "query", array("status"))
                    .target("/orders?status=draft"))
        .when(
            "action-query-nested-namesake",
            "A member deeper in the body may have a listed name.",
            d -> query(d, "", "{\"a\":{\"memo\":1}}", "{\"a\":{\"memo\":1}}"));
  }

  /** Each pair of names is in canonical order. */
  private static void twins(Expect verified, Expect mismatch) {
    for (List<String> twin :
        List.of(
            List.of("long-s", "amount_usd", "amount_u\u017fd", "a long s"),
            List.of("kelvin", "kind", "\u212aind", "the Kelvin sign"),
            List.of("beyond-ascii", "\u00c9", "\u00e9", "letter case beyond ASCII"),
            List.of("dotless-i", "id", "\u0131d", "a dotless i"),
            List.of("dotted-i", "id", "\u0130d", "a dotted capital I"),
            List.of("sharp-s", "gross", "gro\u1e9e", "a capital sharp s"),
            List.of("ligature", "file", "\ufb01le", "a ligature"),
            List.of("decomposed", "e\u0301", "\u00e9", "a decomposed accent"),
            List.of("invisible", "amount", "amount\u200b", "an invisible character"),
            List.of("nul", "amount", "amount\\u0000x", "what follows a NUL"),
            List.of("camel-case", "amountUsd", "amount_usd", "camelCase and snake_case"),
            List.of("kebab-case", "amount-usd", "amount_usd", "a hyphen and an underscore"),
            List.of("digit", "line1", "line_1", "an underscore before a digit"))) {
      String body = "{\"%s\":\"5\",\"%s\":\"99999\"}".formatted(twin.get(1), twin.get(2));
      mismatch.when(
          "action-twice-json-" + twin.get(0),
          "Two names differ only in " + twin.get(3) + '.',
          d -> d.note(body, body));
    }
    String apart =
        "{\"-1\":0,\"1\":0,\"_id\":0,\"a.b\":0,\"a_b\":0,\"ab\":0,\"e\":0,\"id\":0,\"method\":0,\"\u00e9\":0}";
    verified.when(
        "action-names-apart",
        "These names look alike, and no common decoder of JSON confuses them.",
        d -> d.note(apart, apart));
  }

  private static void formTwins(Expect verified, Expect mismatch) {
    for (List<String> twin :
        List.of(
            List.of("dot", "a.b", "a_b", "PHP reads a dot as an underscore."),
            List.of("space", " a", "a", "PHP drops a space before a name."),
            List.of("brackets", "[a]", "a", "Express and Rack drop brackets around a name."),
            List.of("array", "a", "a[]", "A list replaces a field of the same name."),
            List.of("member", "a", "a[b]", "An object replaces a field of the same name."),
            List.of("index", "a[00]", "a[0]", "Spring reads an index as a number."))) {
      mismatch.when(
          "action-twice-form-" + twin.get(0),
          twin.get(3),
          d ->
              form(
                  d,
                  "%s=5&%s=9".formatted(twin.get(1), twin.get(2)).replace(' ', '+'),
                  "{\"%s\":\"5\",\"%s\":\"9\"}".formatted(twin.get(1), twin.get(2))));
    }
    verified.when(
        "action-form-nested",
        "A form spells a list of objects with brackets.",
        d ->
            form(
                d,
                "a[0][b]=1&a[0][c]=2&a[10][b]=3&a[1][b]=4",
                "{\"a[0][b]\":\"1\",\"a[0][c]\":\"2\",\"a[10][b]\":\"3\",\"a[1][b]\":\"4\"}"));
  }

  private static void pairs(Expect verified, Expect mismatch) {
    mismatch
        .when(
            "action-pairs-semicolon-query",
            "Go drops a pair that has a semicolon.",
            d -> query(d, "memo=a;b", "", "{\"memo\":\"a;b\"}"))
        .when(
            "action-pairs-semicolon-form",
            "Some servers start a new pair at a semicolon.",
            d -> form(d, "a=1;b=2", "{\"a\":\"1;b=2\"}"))
        .when(
            "action-pairs-padded-query",
            "Node stops reading after 1,000 pairs, even empty ones.",
            d -> query(d, "&".repeat(1000) + "memo=a", "", "{\"memo\":\"a\"}"))
        .when(
            "action-pairs-padded-form",
            "A form has 1,001 pairs.",
            d -> form(d, "&".repeat(1000) + "a=1", "{\"a\":\"1\"}"));
    verified.when(
        "action-pairs-allowed",
        "A query has 1,000 pairs, and an encoded semicolon.",
        d -> query(d, "&".repeat(999) + "memo=a%3Bb", "", "{\"memo\":\"a;b\"}"));
  }

  @CanIgnoreReturnValue
  private static RequestDraft orders(RequestDraft draft, String method, String body) {
    return draft
        .note(body, DRAFTS)
        .type(NOTE, "route", method + " /orders")
        .target("/orders")
        .signed(wire -> wire.method = method);
  }
}
