package dev.boundpermit.testvectors;

import static dev.boundpermit.signedrequests.Baseline.NOTE;
import static dev.boundpermit.signedrequests.JsonTrees.object;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.signedrequests.RequestDraft;
import java.util.List;

/** Step 9: which of several routes a request is on. */
final class RoutingVectors {
  private static final String OTHER = "notes.other/1";

  private RoutingVectors() {}

  static void addTo(Vectors v) {
    v.verified()
        .when(
            "action-literal-wins",
            "A literal wins over another type's variable.",
            d -> beside(d, "/notes/search", "/notes/{id}", "/notes/search", "{}"))
        .when(
            "action-literal-other-value",
            "Any other value is the variable's.",
            d -> besideSearch(d, "searches", "searches"))
        .when(
            "action-literal-other-method",
            "A literal of another method takes nothing from the variable.",
            d -> besideSearch(d, "search", "search").type(OTHER, "route", "PUT /notes/search"))
        .when(
            "action-literal-other-path",
            "A literal in a path that goes on differently takes nothing from the variable.",
            d -> besideSearch(d, "search", "search").type(OTHER, "route", "POST /notes/search/all"))
        .when(
            "action-suffix",
            "The text after a variable is not part of its value.",
            d -> beside(d, "/notes/{id}:pin", "/notes/{id}", "/notes/a%20b:pin", id("a b")))
        .when(
            "action-suffix-twice",
            "Only the last such text is cut off.",
            d -> beside(d, "/notes/{id}:pin", "/notes/{id}", "/notes/7:pin:pin", id("7:pin")))
        .when(
            "action-suffix-longer",
            "The longer text wins.",
            d -> beside(d, "/notes/{id}.tar.gz", "/notes/{id}.gz", "/notes/7.tar.gz", id("7")))
        .when(
            "action-slash-last",
            "The route and the request end in a slash.",
            d -> beside(d, "/notes/", "/notes", "/notes/", "{}"));
    Expect mismatch = v.refused(9, "action-mismatch");
    mismatch
        .when(
            "action-literal-not-variable",
            "The permit is for the variable's type, and the path is the literal.",
            d -> besideSearch(d, "search", "search"))
        .when(
            "action-suffix-not-variable",
            "The permit is for the plain variable, and the path has the other type's text.",
            d -> beside(d, "/notes/{id}", "/notes/{id}:pin", "/notes/7:pin", id("7:pin")))
        .when(
            "action-suffix-encoded",
            "The text after a variable compares with the raw path.",
            d -> beside(d, "/notes/{id}:pin", "/notes", "/notes/7%3Apin", id("7")))
        .when(
            "action-suffix-alone",
            "A variable is never empty.",
            d -> beside(d, "/notes/{id}:pin", "/notes", "/notes/:pin", id("")))
        .when(
            "action-slash-missing",
            "The route ends in a slash, and the request does not.",
            d -> beside(d, "/notes/", "/other", "/notes", "{}"))
        .when(
            "action-slash-not-variable",
            "A last slash is no value of a variable.",
            d -> besideSearch(d, "", ""))
        .when(
            "action-lookalike-slash",
            "Many routers ignore a last slash.",
            d -> beside(d, "/notes/{id}/", "/notes/search", "/notes/search/", id("search")))
        .when(
            "action-lookalike-suffix",
            "A router may decode the other type's text.",
            d -> beside(d, "/notes/{id}", "/notes/{id}:pin", "/notes/7%3APin", id("7:Pin")))
        .when(
            "action-lookalike-inner",
            "The segment need not be the last.",
            d -> beside(d, "/notes/{id}/tags", "/notes/all/tags", "/notes/ALL/tags", id("ALL")))
        .when(
            "action-lookalike-head",
            "A router gives a HEAD to the literal's GET.",
            d ->
                besideSearch(d, "search", "search")
                    .type(NOTE, "route", "HEAD /notes/{id}")
                    .type(OTHER, "route", "GET /notes/search")
                    .signed(w -> w.method = "HEAD"));
    for (List<String> lookalike :
        List.of(
            List.of("case", "Search", "Search", "ignores letter case"),
            List.of("escape", "s%65arch", "search", "decodes the path"),
            List.of("escape-twice", "s%2565arch", "s%65arch", "decodes the path twice"),
            List.of("unicode", "%C5%BFearch", "\u017Fearch", "folds Unicode's letters"),
            List.of("space", "search%20", "search ", "trims a segment"),
            List.of("line-feed", "search%0A", "search\\n", "ends its pattern with $"),
            List.of(
                "extension", "search.json", "search.json", "takes an extension for a format"))) {
      mismatch.when(
          "action-lookalike-" + lookalike.get(0),
          "A router that " + lookalike.get(3) + " takes the value for the literal.",
          d -> besideSearch(d, lookalike.get(1), lookalike.get(2)));
    }
  }

  @CanIgnoreReturnValue
  private static RequestDraft besideSearch(RequestDraft draft, String segment, String decided) {
    return beside(draft, "/notes/{id}", "/notes/search", "/notes/" + segment, id(decided));
  }

  /** The permit is for the type on the first route. */
  @CanIgnoreReturnValue
  private static RequestDraft beside(
      RequestDraft draft, String granted, String other, String target, String canonical) {
    return draft
        .note("", canonical)
        .type(NOTE, "route", "POST " + granted)
        .trust("action_types " + OTHER, object("route", "POST " + other))
        .target(target);
  }

  private static String id(String value) {
    return "{\"id\":\"" + value + "\"}";
  }
}
