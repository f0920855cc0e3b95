package dev.boundpermit.testvectors;

import static dev.boundpermit.signedrequests.Baseline.BODY;
import static dev.boundpermit.signedrequests.Baseline.CANONICAL;
import static dev.boundpermit.signedrequests.Baseline.NOTE;
import static dev.boundpermit.signedrequests.Baseline.TRANSFER;
import static dev.boundpermit.signedrequests.JsonTrees.array;
import static dev.boundpermit.signedrequests.JsonTrees.object;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.signedrequests.Encodings;
import dev.boundpermit.signedrequests.RequestDraft;
import java.util.List;
import java.util.Locale;

/**
 * Step 9: the route, the path and the query. A refused request has the permit that a careless
 * reading of it would match, so that only the rule in question refuses it.
 */
final class RouteVectors {
  private RouteVectors() {}

  static void addTo(Vectors v) {
    Expect mismatch = v.refused(9, "action-mismatch");
    mismatch
        .permitUnusedWhen(
            "action-route-other-type",
            "A transfer's permit is used on the refund route.",
            d -> d.target("/v1/refunds"))
        .when(
            "action-route-grantable-type",
            "The issuer may grant this route's type, and did not.",
            d -> d.target("/v1/notes"))
        .when("action-route-unknown", "No type has this route.", d -> d.target("/v1/transfers/all"))
        .when(
            "action-route-method",
            "The method is not the route's.",
            d -> d.signed(w -> w.method = "PUT"))
        .when(
            "action-route-method-case",
            "The method is in lower case.",
            d -> d.signed(w -> w.method = "post"))
        .when(
            "action-route-escaped-literal",
            "A literal part compares with the raw path.",
            d -> d.target("/v1/transfer%73"))
        .when(
            "action-route-no-slash",
            "The path does not start with a slash.",
            d -> d.target("xv1/transfers"))
        .when(
            "action-digest-null",
            "An action_digest that is null is present, and wrong.",
            d -> d.claim("action_digest", null))
        .when(
            "action-digest-no-prefix",
            "The digest leaves out the prefix.",
            d -> d.claim("action_digest", Encodings.digest(Encodings.utf8(CANONICAL))))
        .when(
            "action-digest-extra-member",
            "The body has a member more than was decided.",
            d -> d.body(BODY.replace("}", ",\"fee\":null}")))
        .when(
            "action-digest-other-variable",
            "The path has another account than was decided.",
            d -> path(d, "b", "a"))
        .when("action-path-semicolon", "The path has a semicolon.", d -> path(d, "a;b", "a;b"))
        .when(
            "action-path-semicolon-encoded",
            "The path has an encoded semicolon.",
            d -> path(d, "a%3Bb", "a;b"))
        .when(
            "action-path-encoded-slash",
            "The path has an encoded slash.",
            d -> path(d, "a%2fb", "a/b"))
        .when("action-path-backslash", "The path has a backslash.", d -> path(d, "a\\b", "a\\\\b"))
        .when("action-path-fragment", "The target has a number sign.", d -> path(d, "a#b", "a#b"))
        .when("action-path-empty-segment", "The path has an empty segment.", d -> path(d, "", ""))
        .when(
            "action-path-trailing-slash",
            "The path ends in an empty segment.",
            d -> d.target("/v1/transfers/"))
        .when("action-path-dot", "The path has a dot segment.", d -> path(d, ".", "."))
        .when("action-path-dots", "The path has a segment of two dots.", d -> path(d, "..", ".."))
        .when(
            "action-path-dots-encoded",
            "The path has two dots, one encoded.",
            d -> path(d, ".%2E", ".."))
        .when("action-escape-path", "The path has a bad escape.", d -> path(d, "a%zz", "a%zz"))
        .when(
            "action-escape-query",
            "The query ends inside an escape.",
            d -> query(d, "memo=a%2", "", "{\"memo\":\"a%2\"}"))
        .when(
            "action-escape-not-utf8",
            "The query's escapes are not UTF-8.",
            d -> query(d, "memo=%ff", "", "{\"memo\":\"\uFFFD\"}"))
        .when(
            "action-query-unlisted",
            "A parameter is not listed, though it was decided.",
            d -> query(d, "fee=1", "", "{\"fee\":\"1\"}"))
        .when(
            "action-query-unlisted-undecided",
            "A parameter is neither listed nor decided.",
            d -> d.target("/v1/transfers?fee=1"))
        .when(
            "action-query-undecided",
            "A listed parameter was not decided.",
            d -> query(d, "memo=a", "", "{}"))
        .when(
            "action-twice-query",
            "A parameter is given twice.",
            d -> query(d, "memo=a&memo=a", "", "{\"memo\":\"a\"}"))
        .when(
            "action-twice-query-body",
            "A name is in the query and the body.",
            d -> query(d, "memo=a", "{\"memo\":\"a\"}", "{\"memo\":\"a\"}"))
        .when(
            "action-twice-query-body-case",
            "A name is in the query, and in capitals in the body.",
            d -> query(d, "memo=a", "{\"MEMO\":\"b\"}", "{\"MEMO\":\"b\",\"memo\":\"a\"}"))
        .when(
            "action-twice-path-body",
            "A name is in the path and the body.",
            d -> path(d, "a", "a").body("{\"account\":\"a\"}"));
    for (String field : List.of("X-HTTP-Method-Override", "X-HTTP-Method", "X-Method-Override")) {
      mismatch.when(
          "action-override-" + field.toLowerCase(Locale.ROOT),
          field + " could change the method.",
          d -> d.sent(w -> w.add(field, "DELETE")));
    }
    mismatch.when(
        "action-override-underscores",
        "Some servers read underscores as hyphens.",
        d -> d.sent(w -> w.add("X_HTTP_Method_Override", "DELETE")));
    v.verified()
        .when(
            "action-route-second-entry",
            "The route is that of the permit's second entry.",
            d -> d.claim("authorization_details 0", object("type", NOTE)))
        .when(
            "action-route-root",
            "The route is the root, with GET.",
            d ->
                d.note("", "{}")
                    .type(NOTE, "route", "GET /")
                    .target("/")
                    .signed(w -> w.method = "GET"))
        .when(
            "action-variable",
            "A variable enters decoded, and a plus in it stays.",
            d -> path(d, "caf%C3%A9+a%20b", "café+a b"))
        .when(
            "action-variable-decoded-once",
            "A variable is decoded once.",
            d -> path(d, "a%252Fb", "a%2Fb"))
        .when("action-variable-dots", "Three dots are no dot segment.", d -> path(d, "...", "..."))
        .when(
            "action-query-listed",
            "A parameter enters decoded, and a plus in it is a space.",
            d -> query(d, "me%6Do=a+b%2B%26", "{\"n\":1}", "{\"memo\":\"a b+&\",\"n\":1}"))
        .when(
            "action-query-no-value",
            "A parameter with no value is the empty string.",
            d -> query(d, "memo", "", "{\"memo\":\"\"}"))
        .when(
            "action-query-optional",
            "A listed parameter may be absent.",
            d -> d.type(TRANSFER, "query", array("memo")))
        .when(
            "action-other-fields",
            "Other fields and cookies are the presenter's choice.",
            d -> d.sent(w -> w.add("Cookie", "a=b")).sent(w -> w.add("X-Method", "any")));
  }

  @CanIgnoreReturnValue
  private static RequestDraft path(RequestDraft draft, String segment, String decided) {
    return draft
        .note("", "{\"account\":\"" + decided + "\"}")
        .type(NOTE, "route", "POST /v1/accounts/{account}/notes")
        .target("/v1/accounts/" + segment + "/notes");
  }

  static void query(RequestDraft draft, String query, String body, String canonical) {
    draft.note(body, canonical).type(NOTE, "query", array("memo")).target("/v1/notes?" + query);
  }
}
