package dev.boundpermit.testvectors;

import static dev.boundpermit.signedrequests.Baseline.NOTE;
import static dev.boundpermit.signedrequests.JsonTrees.array;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.signedrequests.RequestDraft;

/** Step 9: query lists, listed headers and variables that the body repeats. */
final class ParameterVectors {
  private static final String TENANT = "X-Tenant-Id";
  private static final String ACME = "{\"x-tenant-id\":\"acme\"}";

  private ParameterVectors() {}

  static void addTo(Vectors v) {
    lists(v);
    headers(v);
    repeats(v);
  }

  private static void lists(Vectors v) {
    v.verified()
        .when(
            "action-list-order",
            "The values enter in order, repeats too.",
            d -> list(d, "s=b&s=a+1&s=b", "{'s':['b','a 1','b']}"))
        .when(
            "action-list-one",
            "One value is an array too, and a comma does not split it.",
            d -> list(d, "s=a,b", "{'s':['a,b']}"))
        .when(
            "action-list-absent",
            "A list that the query lacks is left out.",
            d -> list(d, "", "{}"));
    v.refused(9, "action-mismatch")
        .when(
            "action-list-other-order",
            "The values come in another order than was decided.",
            d -> list(d, "s=b&s=a", "{'s':['a','b']}"))
        .when(
            "action-listed-list-in-body",
            "A list comes from the body.",
            d -> list(d, "", "{'s':['a']}").body("{\"s\":[\"a\"]}"));
  }

  private static void headers(Vectors v) {
    v.verified()
        .when(
            "action-header",
            "A listed header enters under its lower-case name.",
            d -> tenant(d, ACME).field("X-TENANT-id", "acme"))
        .when(
            "action-header-absent",
            "A header that the request lacks is left out.",
            d -> tenant(d, "{}"));
    v.refused(9, "action-mismatch")
        .when(
            "action-header-other",
            "The header has another value than was decided.",
            d -> tenant(d, ACME).field(TENANT, "other"))
        .when(
            "action-header-undecided",
            "The header was not decided.",
            d -> tenant(d, "{}").field(TENANT, "acme"))
        .when(
            "action-field-repeated",
            "A listed header is repeated.",
            d -> tenant(d, ACME).field(TENANT, "acme").sent(w -> w.add(TENANT, "acme")))
        .when(
            "action-field-connection",
            "Connection names a listed header.",
            d -> tenant(d, ACME).field(TENANT, "acme").field("Connection", "close, X-Tenant-ID"))
        .when(
            "action-field-underscores",
            "A second spelling stands beside a listed header.",
            d -> tenant(d, ACME).field(TENANT, "acme").field("X_Tenant_Id", "other"))
        .when(
            "action-field-dots-alone",
            "Another spelling stands alone.",
            d -> tenant(d, "{}").field("X.Tenant.Id", "other"))
        .when(
            "action-field-not-ascii",
            "A listed header is not ASCII.",
            d -> tenant(d, ACME.replace("acme", "caf\u00e9")).field(TENANT, "caf\u00e9"))
        .when(
            "action-listed-header-in-body",
            "A header's value comes from the body.",
            d -> tenant(d, ACME).body(ACME));
  }

  private static void repeats(Vectors v) {
    v.verified()
        .when(
            "action-repeat-string",
            "The body repeats the decoded segment.",
            d -> repeat(d, "a%20b", "{'id':'a b'}", "{'id':'a b'}"))
        .when(
            "action-repeat-integer",
            "The action has the body's integer.",
            d -> repeat(d, "7", "{'id':7}", "{'id':7}"))
        .when(
            "action-repeat-form",
            "A form repeats the segment.",
            d ->
                repeat(d, "7", "id=7", "{'id':'7'}")
                    .type(NOTE, "body", "form")
                    .field("Content-Type", "application/x-www-form-urlencoded"));
    v.refused(9, "action-mismatch")
        .when(
            "action-disagree-string",
            "The path has another id than the body.",
            d -> repeat(d, "8", "{'id':'7'}", "{'id':'7'}"))
        .when(
            "action-disagree-zero",
            "The path has a leading zero.",
            d -> repeat(d, "07", "{'id':7}", "{'id':7}"))
        .when(
            "action-disagree-fraction",
            "The body's number is no integer.",
            d -> repeat(d, "7", "{'id':7.0}", "{'id':7}"))
        .when(
            "action-disagree-boolean",
            "The body's value is neither a string nor an integer.",
            d -> repeat(d, "true", "{'id':true}", "{'id':true}"))
        .when(
            "action-disagree-missing",
            "The body does not repeat the id, and the action has none.",
            d -> repeat(d, "7", "{}", "{}"))
        .when(
            "action-disagree-path-alone",
            "The body does not repeat the id, and the action has the path's.",
            d -> repeat(d, "7", "{}", "{'id':'7'}"));
  }

  @CanIgnoreReturnValue
  private static RequestDraft list(RequestDraft draft, String query, String canonical) {
    return draft
        .note("", json(canonical))
        .type(NOTE, "query_lists", array("s"))
        .target("/v1/notes?" + query);
  }

  @CanIgnoreReturnValue
  private static RequestDraft tenant(RequestDraft draft, String canonical) {
    return draft.note("", canonical).type(NOTE, "headers", array(TENANT));
  }

  @CanIgnoreReturnValue
  private static RequestDraft repeat(
      RequestDraft draft, String segment, String body, String canonical) {
    return draft
        .note(json(body), json(canonical))
        .type(NOTE, "route", "POST /v1/notes/{id}")
        .type(NOTE, "body_repeats", array("id"))
        .target("/v1/notes/" + segment);
  }

  /** Lets a case write JSON with single quotes. */
  static String json(String text) {
    return text.replace('\'', '"');
  }
}
