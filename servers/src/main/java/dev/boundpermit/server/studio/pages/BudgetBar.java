package dev.boundpermit.server.studio.pages;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.decider.Budget;
import dev.boundpermit.decider.Budgets;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A budget as a bar of three parts: what is used, a part that is set apart, and what is free.
 *
 * @param usedWidth in percent, as are the other widths
 */
record BudgetBar(
    String name,
    String scope,
    String limit,
    String used,
    String part,
    String free,
    boolean isOver,
    boolean isLow,
    double usedWidth,
    double partWidth,
    Shown.@Nullable Moment resets) {

  /** The part is what is held of the budget's use. */
  static BudgetBar held(Budgets.Share held) {
    return of(held.budget(), held.budget().consumed().subtract(held.amount()), held.amount());
  }

  /** The part is what an action would add to the budget's use. */
  static BudgetBar taking(Budgets.Share taken) {
    return of(taken.budget(), taken.budget().consumed(), taken.amount());
  }

  private static BudgetBar of(Budget budget, BigDecimal used, BigDecimal part) {
    BigDecimal free = budget.limit().subtract(used).subtract(part);
    double usedWidth = width(used, budget);
    boolean isCalendar = List.of("day", "month").contains(budget.window());
    return new BudgetBar(
        budget.name(),
        (isCalendar ? "each " : "in any ")
            + budget.window()
            + budget.per().entrySet().stream()
                .map(
                    per ->
                        per.getKey().equals("caller")
                            ? ", for " + per.getValue()
                            : ", for " + per.getKey() + ' ' + quote(per.getValue()))
                .collect(Collectors.joining()),
        Shown.amount(budget.limit(), budget.dimension()),
        Shown.amount(used, budget.dimension()),
        part.signum() == 0 ? "" : Shown.amount(part, budget.dimension()),
        Shown.amount(free.abs(), budget.dimension()),
        free.signum() < 0,
        width(free, budget) <= 10,
        usedWidth,
        Math.min(100 - usedWidth, width(part, budget)),
        isCalendar ? Shown.time(budget.resetsAt()) : null);
  }

  private static double width(BigDecimal amount, Budget budget) {
    double share =
        budget.limit().signum() == 0 ? 0 : amount.doubleValue() / budget.limit().doubleValue();
    return Math.round(10_000 * Math.min(1, share)) / 100.0;
  }
}
