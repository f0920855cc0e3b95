package dev.boundpermit.decider.refunds;

import dev.boundpermit.decider.Approval.State;
import dev.boundpermit.decider.Budget;
import dev.boundpermit.decider.Reason;
import dev.boundpermit.decider.refunds.LimitsModel.Counter;
import dev.boundpermit.decider.refunds.RefundRules.Limit;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** What the manual says that a decider answers, while the clock has only gone forwards. */
record DecisionModel(RefundRules rules, LimitsModel limits, ApprovalsModel approvals) {
  /**
   * A budget, in a form that can be compared.
   *
   * @param resetsAt null if the action is larger than a rolling limit ever allows
   */
  record Usage(Counter counter, BigDecimal most, BigDecimal used, Instant resetsAt) {
    Usage {
      most = most.stripTrailingZeros();
      used = used.stripTrailingZeros();
    }

    static Usage of(Budget budget) {
      String name = budget.name().substring(RefundRules.ACTION.length() + 1);
      return new Usage(
          new Counter(name, budget.per(), budget.window(), budget.dimension()),
          budget.limit(),
          budget.consumed(),
          budget.resetsAt());
    }
  }

  /** A decision's reason, and the budget that it would exceed or null. */
  record Answer(Reason reason, Usage exceeded) {}

  boolean allows(String agent) {
    return !rules.supportOnly() || approvals.isIn(agent, "support");
  }

  /** Takes the state of the approval that the request resumes, or null. */
  Answer decide(Refund refund, State resumed) {
    boolean needsPerson = !rules.entriesFor(refund).isEmpty();
    if (!allows(refund.agent())) {
      return new Answer(Reason.CALLER_NOT_ALLOWED, null);
    } else if (resumed == State.DENIED) {
      return new Answer(Reason.APPROVAL_DENIED, null);
    } else if (resumed == State.PENDING) {
      return new Answer(needsPerson ? Reason.APPROVAL_REQUIRED : Reason.TIER_CONFIRM, null);
    } else if (rules.limits().stream().anyMatch(limit -> most(limit, refund) == null)) {
      return new Answer(Reason.COST_UNKNOWN, null);
    }
    for (Limit limit : rules.limits()) {
      Counter counter = Counter.of(limit, refund);
      BigDecimal most = most(limit, refund);
      BigDecimal room = most.subtract(LimitsModel.cost(limit, refund));
      if (limits.used(counter).compareTo(room) > 0) {
        return new Answer(
            limit.countsCalls() ? Reason.RATE_EXHAUSTED : Reason.BUDGET_EXHAUSTED,
            new Usage(
                counter,
                most,
                limits.used(counter),
                limits.resetsAt(counter, used -> used.compareTo(room) <= 0)));
      }
    }
    return new Answer(
        needsPerson && resumed != State.GRANTED ? Reason.APPROVAL_REQUIRED : Reason.PASSED, null);
  }

  /** Returns null for a currency that the limit does not list. */
  static BigDecimal most(Limit limit, Refund refund) {
    return limit.most().get(Counter.of(limit, refund).dimension());
  }

  /** Lists the budgets that all share, and the others while something counts against them. */
  List<Usage> allBudgets() {
    return budgets(rules.limits(), Map.of());
  }

  List<Usage> budgetsOf(String agent) {
    return budgets(
        rules.limits().stream()
            .filter(limit -> allows(agent) && limit.per().contains("caller"))
            .toList(),
        Map.of("caller", agent));
  }

  private List<Usage> budgets(List<Limit> listed, Map<String, String> own) {
    List<Usage> budgets = new ArrayList<>();
    for (Limit limit : listed) {
      limit
          .most()
          .forEach(
              (dimension, most) -> {
                if (limit.per().size() == own.size()) {
                  budgets.add(
                      usage(new Counter(limit.name(), own, limit.window(), dimension), most));
                  return;
                }
                limits.counters().stream()
                    .filter(
                        counter ->
                            counter.equals(
                                new Counter(
                                    limit.name(), counter.per(), limit.window(), dimension)))
                    .filter(counter -> List.copyOf(counter.per().keySet()).equals(limit.per()))
                    .filter(counter -> counter.per().entrySet().containsAll(own.entrySet()))
                    .filter(counter -> limits.used(counter).signum() > 0)
                    .forEach(counter -> budgets.add(usage(counter, most)));
              });
    }
    return budgets;
  }

  private Usage usage(Counter counter, BigDecimal most) {
    BigDecimal used = limits.used(counter);
    return new Usage(
        counter,
        most,
        used,
        counter.rolls() && used.signum() == 0
            ? limits.now()
            : limits.resetsAt(counter, later -> later.compareTo(used.min(most)) < 0));
  }
}
