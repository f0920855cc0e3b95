package dev.boundpermit.decider.internal.policy;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.json.Setting;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Reads the settings {@code approval} and {@code callers}. */
record ApprovalRulesReader(Refusals refusals, RulePartsReader parts) {
  private static final int LONGEST_EXPIRY_DAYS = 90;
  private static final int LARGEST_COUNT = 100;

  NavigableSet<String> callers(Setting callers) {
    if (PolicyValues.list(callers, "[support]").isEmpty()) {
      throw callers.expected(
          "at least one principal or group; to allow anyone, remove the setting");
    }
    return callers.elements().stream()
        .map(PolicyValues.parsed(PrincipalNames::require))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  ApprovalRule approval(Setting entry) {
    refusals.allowOnly(entry, "when", "count", "from", "expires");
    return new ApprovalRule(
        refusals.read(entry, "when", this::conditions).orElse(List.of()),
        new Quorum(
            refusals.read(entry, "count", ApprovalRulesReader::count).orElse(1),
            refusals.read(entry, "from", ApprovalRulesReader::group).orElse(null)),
        refusals
            .read(entry, "expires", ApprovalRulesReader::expiry)
            .orElse(ApprovalRule.USUAL_EXPIRY));
  }

  private List<ApprovalCondition> conditions(Setting when) {
    if (when.isEmptyList()) {
      throw when.expected("at least one condition; to ask for every action, remove the setting");
    }
    List<ApprovalCondition> all =
        (when.isList() ? when.elements() : List.of(when))
            .stream().map(this::condition).distinct().toList();
    requireOneListEach(when, all);
    return all;
  }

  /** Whoever lists values for one parameter twice means "or", and would get "and". */
  private static void requireOneListEach(Setting when, List<ApprovalCondition> conditions) {
    Map<List<String>, ApprovalCondition.Listed> first = new HashMap<>();
    for (ApprovalCondition condition : conditions) {
      if (condition instanceof ApprovalCondition.Listed listed) {
        ApprovalCondition.Listed earlier = first.putIfAbsent(listed.at().path(), listed);
        if (earlier != null && (earlier.oneOf() || listed.oneOf())) {
          throw when.fault(
              "all the conditions must hold at once, and two of them list values for "
                  + quote(listed.at().name())
                  + "; write one condition with all the values, or two entries under approval");
        }
      }
    }
  }

  private static String group(Setting from) {
    if (from.isList()) {
      throw from.expected(
          "one group, such as finance; to need grants from two groups, write two entries");
    }
    return PolicyValues.parsed(PrincipalNames::require).apply(from);
  }

  private ApprovalCondition condition(Setting condition) {
    if (condition.children("").isEmpty() || condition.isList()) {
      throw condition.expected(
          "a condition, such as {cost_above: {USD: \"200.00\"}} or {at: /quantity, above: 10}");
    }
    condition.allowOnly("cost_above", "at", "above", "one_of", "none_of");
    Set<String> given = condition.members().keySet();
    if (given.equals(Set.of("cost_above"))) {
      return new ApprovalCondition.CostAbove(
          PolicyValues.amountsByCurrency(condition.required("cost_above")));
    } else if (given.size() != 2 || !given.contains("at") || given.contains("cost_above")) {
      throw condition.fault(
          "a condition is cost_above alone, or at with one of above, one_of and none_of; for several conditions, write a list");
    }
    Parameter at = parts.parameter(condition.required("at"));
    if (given.contains("above")) {
      return new ApprovalCondition.Above(at, PolicyValues.amount(condition.required("above")));
    }
    boolean oneOf = given.contains("one_of");
    return new ApprovalCondition.Listed(
        at, oneOf, values(condition.required(oneOf ? "one_of" : "none_of")));
  }

  private static NavigableSet<String> values(Setting list) {
    if (PolicyValues.list(list, "[a, b]").isEmpty()) {
      throw list.expected("at least one value");
    }
    return list.elements().stream()
        .map(ApprovalRulesReader::value)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  private static String value(Setting setting) {
    if (setting.scalar() instanceof Boolean) {
      throw setting.fault(
          "YAML reads this word as true or false; put it in quotes, as in \"NO\" or \"true\"");
    }
    Object value =
        setting.scalar() instanceof BigDecimal number && number.scale() == 0
            ? number.toBigInteger()
            : setting.scalar();
    if (Identifiers.folded(value).isEmpty()) {
      throw setting.expected(Identifiers.EXPECTED);
    }
    return Identifiers.text(value).orElseThrow();
  }

  private static int count(Setting count) {
    return PolicyValues.whole(count, 1, LARGEST_COUNT);
  }

  private static Span expiry(Setting expires) {
    return Span.parse(Objects.toString(expires.scalar(), ""), LONGEST_EXPIRY_DAYS)
        .orElseThrow(() -> expires.expected(PolicyValues.spanUpTo(LONGEST_EXPIRY_DAYS)));
  }
}
