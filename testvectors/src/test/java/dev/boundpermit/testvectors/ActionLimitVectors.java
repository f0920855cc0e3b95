package dev.boundpermit.testvectors;

import static dev.boundpermit.signedrequests.Baseline.NOTE;
import static dev.boundpermit.signedrequests.JsonTrees.array;
import static dev.boundpermit.signedrequests.JsonTrees.object;
import static dev.boundpermit.testvectors.ParameterVectors.json;

import dev.boundpermit.signedrequests.RequestDraft;

/** Step 9: the limits that are checked on the action alone. No permit's entry has the values. */
final class ActionLimitVectors {
  private ActionLimitVectors() {}

  static void addTo(Vectors v) {
    v.verified()
        .when(
            "action-each",
            "Every element is within the limit.",
            d -> each(d, "{'lines':[{'qty':1},{'qty':'10'}]}"))
        .when(
            "action-each-empty",
            "An empty array has nothing outside it.",
            d -> each(d, "{'lines':[]}"))
        .when(
            "action-each-itself",
            "With no at, the limit is on the element itself.",
            d -> limited(d, "{'s':['a','a']}", "each", "/s", "one_of", array("a")))
        .when(
            "action-optional-absent",
            "An optional value is absent.",
            d -> optional(d, "{'a':{'discounted':true}}"))
        .when(
            "action-nullable",
            "With nullable, a null counts as absent.",
            d -> nullable(d, "{'a':{'discount':null}}"))
        .when(
            "action-nullable-parent",
            "So does a parent that is null.",
            d -> nullable(d, "{'a':null}"))
        .when("action-optional-no-parent", "Its parent is absent.", d -> optional(d, "{}"))
        .when(
            "action-optional-within",
            "It is within the limit.",
            d -> optional(d, "{'a':{'discount':20}}"))
        .when(
            "action-optional-in-each",
            "Some elements lack it.",
            d -> optionalInEach(d, "{'lines':[{},{'qty':1}]}"))
        .when(
            "action-optional-no-array",
            "The array of optional values is absent.",
            d -> optionalInEach(d, "{}"));
    v.refused(9, "action-mismatch")
        .when(
            "action-each-outside",
            "The last element is outside the limit.",
            d -> each(d, "{'lines':[{'qty':1},{'qty':11}]}"))
        .when(
            "action-each-missing",
            "An element lacks the value.",
            d -> each(d, "{'lines':[{'qty':1},{}]}"))
        .when(
            "action-each-object",
            "An object stands for the array.",
            d -> each(d, "{'lines':{'qty':1}}"))
        .when("action-each-no-array", "The array is absent.", d -> each(d, "{}"))
        .when(
            "action-each-itself-outside",
            "An element is not one of the choices.",
            d -> limited(d, "{'s':['a','b']}", "each", "/s", "one_of", array("a")))
        .when(
            "action-optional-outside",
            "An optional value is outside the limit.",
            d -> optional(d, "{'a':{'discount':21}}"))
        .when(
            "action-nullable-outside",
            "A nullable value is outside the limit.",
            d -> nullable(d, "{'a':{'discount':21}}"))
        .when("action-optional-null", "It is null.", d -> optional(d, "{'a':{'discount':null}}"))
        .when(
            "action-optional-unreadable",
            "It is no number.",
            d -> optional(d, "{'a':{'discount':'all'}}"))
        .when("action-optional-null-parent", "Its parent is null.", d -> optional(d, "{'a':null}"))
        .when(
            "action-optional-array-parent",
            "Its parent is an array.",
            d -> optional(d, "{'a':[{'discount':99}]}"))
        .when(
            "action-optional-null-array",
            "The array of optional values is null.",
            d -> optionalInEach(d, "{'lines':null}"))
        .when(
            "action-optional-twin",
            "It is there in another letter case.",
            d -> optional(d, "{'a':{'Discount':99}}"))
        .when(
            "action-optional-twin-parent",
            "Its parent is there in another letter case.",
            d -> optional(d, "{'A':{'discount':99}}"))
        .when(
            "action-optional-twin-array",
            "The array is there in another letter case.",
            d -> optionalInEach(d, "{'Lines':[{'qty':99}]}"))
        .when(
            "action-optional-twin-brackets",
            "A form's decoder would find it.",
            d -> optional(d, "{'a[discount]':99}"))
        .when(
            "action-optional-twin-continued",
            "A longer name continues the limit's, which has brackets itself.",
            d -> limited(d, "{'a[b][0]':99}", "at", "/a[b]", "optional", true, "max", 20))
        .when(
            "action-optional-twin-object",
            "An object holds what the limit's dotted name spells.",
            d -> limited(d, "{'a':{'b':99}}", "at", "/a.b", "optional", true, "max", 20))
        .when(
            "action-optional-twin-punctuation",
            "It is there with punctuation.",
            d -> optional(d, "{'a':{'!discount':99}}"));
  }

  private static void each(RequestDraft draft, String action) {
    limited(draft, action, "each", "/lines", "at", "/qty", "min", 1, "max", 10);
  }

  private static void optional(RequestDraft draft, String action) {
    limited(draft, action, "at", "/a/discount", "optional", true, "max", 20);
  }

  private static void nullable(RequestDraft draft, String action) {
    limited(draft, action, "at", "/a/discount", "optional", true, "nullable", true, "max", 20);
  }

  private static void optionalInEach(RequestDraft draft, String action) {
    limited(draft, action, "each", "/lines", "at", "/qty", "optional", true, "max", 10);
  }

  private static void limited(RequestDraft draft, String action, Object... limit) {
    draft.note(json(action), json(action)).trusted("may_grant " + NOTE, array(object(limit)));
  }
}
