package dev.boundpermit.decider.refunds;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The settings of a policy for refunds that the properties vary. */
record RefundRules(boolean supportOnly, List<Limit> limits, List<Entry> approval) {
  static final String ACTION = "payments.refund";
  static final String CALLS = "calls";

  /**
   * One limit.
   *
   * @param most the most that it allows, for {@link #CALLS} or for each currency
   */
  record Limit(String name, List<String> per, String window, Map<String, BigDecimal> most) {
    boolean countsCalls() {
      return most.containsKey(CALLS);
    }

    String yaml() {
      return "{name: %s, %swindow: %s, %s}"
          .formatted(
              name,
              per.isEmpty() ? "" : "per: " + per + ", ",
              window,
              countsCalls() ? "calls: " + most.get(CALLS) : "amount: " + amounts(most));
    }
  }

  /**
   * One entry of {@code approval}.
   *
   * @param above the costs above which it holds; if there are none, it always holds
   * @param from a group, or empty for any approver
   */
  record Entry(Map<String, BigDecimal> above, int count, String from, Duration expires) {
    boolean holds(Refund refund) {
      BigDecimal threshold = above.get(refund.currency());
      return threshold == null || refund.amount().compareTo(threshold) > 0;
    }

    String yaml() {
      return "{%scount: %d, %sexpires: %dm}"
          .formatted(
              above.isEmpty() ? "" : "when: {cost_above: " + amounts(above) + "}, ",
              count,
              from.isEmpty() ? "" : "from: " + from + ", ",
              expires.toMinutes());
    }
  }

  /** Returns these rules with one part taken from others. */
  RefundRules with(Step.Part part, RefundRules from) {
    Limit first = from.limits.get(0);
    return switch (part) {
      case ALL -> from;
      case APPROVAL -> new RefundRules(supportOnly, limits, from.approval);
      case AMOUNTS ->
          new RefundRules(
              supportOnly,
              limits.stream()
                  .map(old -> new Limit(old.name, old.per, old.window, first.most))
                  .toList(),
              approval);
      case FIRST_LIMIT ->
          new RefundRules(
              supportOnly,
              Stream.concat(
                      Stream.of(first), limits.stream().filter(old -> !old.name.equals(first.name)))
                  .toList(),
              approval);
    };
  }

  List<Entry> entriesFor(Refund refund) {
    return approval.stream().filter(entry -> entry.holds(refund)).toList();
  }

  String yaml() {
    return """
    policies:
      - action_type: %s
        tier: 2
        dry_run: false
        no_undo: a refund cannot be taken back
        %s
        bounds: {required: [customer, /amount/value, /amount/currency]}
        cost: {at: /amount/value, currency_at: /amount/currency}
        limits: %s
        approval: %s
    """
        .formatted(
            ACTION,
            supportOnly ? "callers: [support]" : "",
            limits.stream().map(Limit::yaml).toList(),
            approval.stream().map(Entry::yaml).toList());
  }

  private static String amounts(Map<String, BigDecimal> amounts) {
    return new TreeMap<>(amounts)
        .entrySet().stream()
            .map(amount -> amount.getKey() + ": \"" + amount.getValue() + '"')
            .collect(joining(", ", "{", "}"));
  }
}
