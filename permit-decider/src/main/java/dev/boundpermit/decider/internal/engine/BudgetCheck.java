package dev.boundpermit.decider.internal.engine;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.util.Objects.requireNonNull;

import dev.boundpermit.decider.Check;
import dev.boundpermit.decider.Reason;
import dev.boundpermit.decider.internal.ledger.ReservedAmount;
import dev.boundpermit.decider.internal.ledger.RollingCounter;
import dev.boundpermit.decider.internal.ledger.Spending;
import dev.boundpermit.decider.internal.policy.Amounts;
import dev.boundpermit.decider.internal.policy.Cap;
import dev.boundpermit.decider.internal.policy.Ceiling;
import dev.boundpermit.decider.internal.policy.Limit;
import dev.boundpermit.decider.internal.policy.Money;
import dev.boundpermit.decider.internal.policy.Rule;
import dev.boundpermit.decider.internal.policy.Window;
import dev.boundpermit.decider.internal.store.ClockStep;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Checks an action against the caps and limits that apply to it. It changes nothing. */
record BudgetCheck(ActionAssessment action, DecisionContext context, Spending spent, CheckLog log) {
  PolicyResult run(int tier) throws SQLException {
    Money cost = action.cost().orElse(null);
    List<Ceiling> ceilings = new ArrayList<>();
    for (Cap cap : action.caps()) {
      if (cap.isMoney() && (cost == null || !cost.currency().equals(Money.EURO))) {
        return costUnknown(
            tier,
            action.rule().orElseThrow().cost() == null
                ? "a euro cap applies, and no cost_param gives an amount of 0 or more"
                : "a euro cap applies, and " + inWords(cost));
      }
      ceilings.add(Ceiling.of(cap));
    }
    for (Limit limit : action.limits()) {
      List<String> values = limit.values(context.caller(), action.request().params());
      Optional<Ceiling> ceiling =
          limit.isMoney()
              ? action.cost().flatMap(known -> Ceiling.of(limit, values, known.currency()))
              : Ceiling.of(limit, values, Limit.CALLS);
      if (ceiling.isEmpty()) {
        return costUnknown(
            tier,
            "the limit "
                + quote(limit.fullName())
                + " is in "
                + String.join(" and ", limit.most().keySet())
                + ", and "
                + inWords(cost));
      }
      ceilings.add(ceiling.get());
    }
    if (ceilings.isEmpty()) {
      log.passed(Check.BUDGET, () -> "no cap or limit applies");
    }
    List<ReservedAmount> reserved = new ArrayList<>();
    for (Ceiling ceiling : ceilings) {
      BigDecimal amount = ceiling.isMoney() ? requireNonNull(cost).amount() : BigDecimal.ONE;
      BudgetState exceeded =
          ceiling.window() instanceof Window.Rolling rolling
              ? reserveRolling(ceiling, rolling.span().length(), amount, reserved)
              : reserveCalendar(ceiling, (Window.Calendar) ceiling.window(), amount, reserved);
      if (exceeded != null) {
        return exhausted(tier, exceeded, amount);
      }
    }
    return new PolicyResult(Check.BUDGET, Reason.PASSED, tier, "", null, reserved);
  }

  /** Adds the amount to the list, or returns the budget that has no room for it. */
  private @Nullable BudgetState reserveRolling(
      Ceiling ceiling, Duration span, BigDecimal amount, List<ReservedAmount> reserved)
      throws SQLException {
    Instant now = context.now().toInstant();
    RollingCounter counter = new RollingCounter(spent, ceiling.counter(), span);
    BigDecimal consumed = counter.consumed(now, context.lastClockStep().at());
    if (!fits(ceiling, consumed, amount)) {
      return new BudgetState(
          ceiling, consumed, counter.roomAt(now, consumed, left -> fits(ceiling, left, amount)));
    }
    passed(ceiling, consumed, amount);
    reserved.add(ReservedAmount.rolling(ceiling, span, now, amount));
    return null;
  }

  /** Adds the amount to the list, or returns the budget that has no room for it. */
  private @Nullable BudgetState reserveCalendar(
      Ceiling ceiling, Window.Calendar window, BigDecimal amount, List<ReservedAmount> reserved)
      throws SQLException {
    for (Map.Entry<String, Instant> period : periods(window).entrySet()) {
      BigDecimal consumed = spent.total(ceiling.counter(), period.getKey());
      if (!fits(ceiling, consumed, amount)) {
        return new BudgetState(ceiling, consumed, period.getValue());
      }
      passed(ceiling, consumed, amount);
      reserved.add(
          new ReservedAmount(ceiling.counter(), period.getKey(), amount, ceiling.isMoney(), null));
    }
    return null;
  }

  /**
   * Returns the days or months under which a window counts now, each with its end. There is more
   * than one only after the clock has stepped back.
   */
  private Map<String, Instant> periods(Window.Calendar window) {
    LocalDate today = context.now().toLocalDate();
    Map<String, Instant> periods = new LinkedHashMap<>();
    periods.put(window.period(today), window.end(context.now()));
    for (ClockStep.LaterDay day : context.lastClockStep().laterDays()) {
      if (day.date().isAfter(today) && day.until().isAfter(context.now().toInstant())) {
        periods.putIfAbsent(window.period(day.date()), day.until());
      }
    }
    return periods;
  }

  private static boolean fits(Ceiling ceiling, BigDecimal consumed, BigDecimal amount) {
    return consumed.add(amount).compareTo(ceiling.most()) <= 0;
  }

  private void passed(Ceiling ceiling, BigDecimal consumed, BigDecimal amount) {
    log.passed(
        Check.BUDGET,
        () -> BudgetState.left(ceiling, consumed) + ", and this takes " + Amounts.text(amount));
  }

  private String inWords(@Nullable Money cost) {
    return cost != null
        ? "the cost is in " + cost.currency()
        : action
            .rule()
            .flatMap(Rule::anyCost)
            .map(where -> where.whyUnknown(action.request().params()))
            .orElse("the policy has no cost");
  }

  private static PolicyResult costUnknown(int tier, String detail) {
    return new PolicyResult(Check.BUDGET, Reason.COST_UNKNOWN, tier, detail);
  }

  private static PolicyResult exhausted(int tier, BudgetState exceeded, BigDecimal amount) {
    Ceiling ceiling = exceeded.ceiling();
    String when = "";
    if (ceiling.window() instanceof Window.Rolling) {
      when =
          fits(ceiling, BigDecimal.ZERO, amount)
              ? "; there is room again at " + exceeded.resetsAt()
              : "; this is more than it ever allows";
    }
    return new PolicyResult(
        Check.BUDGET,
        ceiling.isMoney() ? Reason.BUDGET_EXHAUSTED : Reason.RATE_EXHAUSTED,
        tier,
        BudgetState.left(ceiling, exceeded.consumed()) + when,
        exceeded,
        List.of());
  }
}
