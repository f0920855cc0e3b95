package dev.boundpermit.testvectors;

import static dev.boundpermit.signedrequests.Baseline.BODY;
import static dev.boundpermit.signedrequests.Baseline.CANONICAL;
import static dev.boundpermit.signedrequests.Baseline.REFUND;
import static dev.boundpermit.signedrequests.Baseline.TRANSFER;
import static dev.boundpermit.signedrequests.JsonTrees.ABSENT;
import static dev.boundpermit.signedrequests.JsonTrees.array;
import static dev.boundpermit.signedrequests.JsonTrees.object;
import static dev.boundpermit.signedrequests.JsonTrees.raw;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.signedrequests.RequestDraft;
import java.util.List;

/** Steps 5 and 6, and the same limits at step 9. */
final class ScopeVectors {
  private static final String LIMITS = "may_grant " + TRANSFER;

  private ScopeVectors() {}

  static void addTo(Vectors v) {
    v.refused(5, "unknown-authorization-type")
        .when(
            "type-empty",
            "The permit grants nothing.",
            d -> d.claim("authorization_details", array()))
        .when(
            "type-not-array",
            "The details are an object.",
            d -> d.claim("authorization_details", object("type", TRANSFER)))
        .when(
            "type-null",
            "Details that are null are present, and no array.",
            d -> d.claim("authorization_details", null))
        .when(
            "type-entry-not-object",
            "An entry is a string.",
            d -> d.claim("authorization_details 1", TRANSFER))
        .when("type-missing", "The entry has no type.", d -> d.entry("type", ABSENT))
        .when("type-not-string", "The type is an array.", d -> d.entry("type", array(TRANSFER)))
        .when(
            "type-second-unknown",
            "The second entry's type is unknown.",
            d -> d.claim("authorization_details 1", object("type", "other/1")));
    v.refused(6, "issuer-out-of-scope")
        .when(
            "scope-type-second",
            "The issuer may not grant the second entry's type.",
            d -> d.claim("authorization_details 1", object("type", REFUND)))
        .when(
            "scope-bound-second-entry",
            "The second entry is over the limit.",
            d -> d.claim("authorization_details 1", object("type", TRANSFER, "amount_eur", "1001")))
        .when(
            "scope-bound-over",
            "The amount is over the limit by less than a double can tell.",
            d -> amount(d, "1000.0000000000000000001"))
        .when(
            "scope-max-alone-negative",
            "The limit has no min, so it starts at 0.",
            d -> maxAlone(d, "1000", "-9999"))
        .when("scope-bound-under", "The amount is under the minimum.", d -> amount(d, "0.009"))
        .when("scope-bound-negative", "The amount is negative.", d -> amount(d, "-40.00"))
        .when(
            "scope-bound-exponent",
            "The amount is over the limit by its exponent.",
            d -> amount(d, "2e3"))
        .when(
            "scope-value-missing",
            "The entry leaves the limited value out.",
            d -> d.entry("amount_eur", ABSENT))
        .when("scope-value-null", "The limited value is null.", d -> d.entry("amount_eur", null))
        .when(
            "scope-value-array",
            "The limited value is an array.",
            d -> d.entry("amount_eur", array("40.00")))
        .when("scope-value-plus", "The amount has a plus sign.", d -> amount(d, "+5"))
        .when("scope-value-digits", "The amount is in Arabic-Indic digits.", d -> amount(d, "٤٠"))
        .when("scope-value-space", "The amount ends in a space.", d -> amount(d, "40.00 "))
        .when("scope-value-leading-zero", "The amount has a leading zero.", d -> amount(d, "040"))
        .when(
            "scope-value-huge",
            "The amount's exponent is past the limit on numbers.",
            d -> amount(d, "1e-999999999"))
        .when(
            "scope-choice-other",
            "The payee is not one of those allowed.",
            d -> payees(d, "bakery"))
        .when(
            "scope-choice-case",
            "The payee is allowed only in other letter case.",
            d -> payees(d, "Webshop"))
        .when(
            "scope-choice-number",
            "A number is none of the strings.",
            d -> payees(d, "7").entry("payee", 7))
        .when(
            "scope-pointer-past-end",
            "The pointer names an element past the array's end.",
            d -> d.trusted(LIMITS + " 0 at", "/parts/1").entry("parts", array("5")));
    v.refused(9, "action-mismatch")
        .when(
            "action-limit-over",
            "The entry states 40, and the digest is of a million.",
            d -> amount(d, "1000000").entry("amount_eur", "40.00"))
        .when(
            "action-limit-missing",
            "The entry has the limited value, and the action has not.",
            d -> d.body("{}").decided("{}"))
        .when(
            "action-limit-choice",
            "The entry states an allowed payee, and the digest is of another.",
            d -> payees(d, "bakery").entry("payee", "bakery"))
        .when(
            "action-limit-action-at-over",
            "The action is over the limit at action_at.",
            d -> elsewhere(d, "{\"amount_eur\":\"1\",\"sum\":{\"eur\":\"2000\"}}"));
    v.verified()
        .when(
            "scope-bound-at-max",
            "The amount is the maximum, spelled otherwise.",
            d -> amount(d, "1000"))
        .when(
            "scope-max-alone-zero", "A limit with no min allows 0.", d -> maxAlone(d, "1000", "0"))
        .when(
            "scope-max-alone-below-zero",
            "A negative max has no lower bound.",
            d -> maxAlone(d, "-1", "-9999"))
        .when("scope-bound-at-min", "The amount is the minimum.", d -> amount(d, "0.010"))
        .when(
            "scope-bound-number",
            "The amount is a JSON number.",
            d ->
                d.entry("amount_eur", raw("40.5"))
                    .body("{\"amount_eur\":40.50}")
                    .decided("{\"amount_eur\":40.5}"))
        .when(
            "scope-choice-listed",
            "The payee is one of those allowed.",
            d -> payees(d, "bakery", "webshop"))
        .when(
            "scope-no-limits",
            "An empty list grants the type without limits.",
            d -> amount(d, "1000000").trusted(LIMITS, array()))
        .when(
            "scope-pointer-nested",
            "The pointer has an index and both escapes.",
            d ->
                d.trusted(LIMITS + " 0 at", "/a~1b/0/c~0")
                    .trusted(LIMITS + " 0 action_at", "/amount_eur")
                    .entry("a/b", array(object("c~", "40"))))
        .when(
            "action-limit-action-at",
            "The action has the limited value at action_at.",
            d -> elsewhere(d, "{\"sum\":{\"eur\":\"40.00\"}}"));
  }

  @CanIgnoreReturnValue
  private static RequestDraft amount(RequestDraft draft, String amount) {
    return draft
        .entry("amount_eur", amount)
        .body(BODY.replace("40.00", amount))
        .decided(CANONICAL.replace("40.00", amount));
  }

  private static void maxAlone(RequestDraft draft, String max, String amount) {
    amount(draft, amount).trusted(LIMITS, array(object("at", "/amount_eur", "max", max)));
  }

  @CanIgnoreReturnValue
  private static RequestDraft payees(RequestDraft draft, String... allowed) {
    return draft.trusted(LIMITS + " 1", object("at", "/payee", "one_of", List.of(allowed)));
  }

  private static void elsewhere(RequestDraft draft, String action) {
    draft.trusted(LIMITS + " 0 action_at", "/sum/eur").body(action).decided(action);
  }
}
