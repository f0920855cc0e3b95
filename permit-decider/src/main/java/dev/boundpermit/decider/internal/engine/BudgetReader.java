package dev.boundpermit.decider.internal.engine;

import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.ledger.RequestedAction;
import dev.boundpermit.decider.internal.ledger.ReservedAmount;
import dev.boundpermit.decider.internal.ledger.RollingCounter;
import dev.boundpermit.decider.internal.policy.Ceiling;
import dev.boundpermit.decider.internal.policy.Limit;
import dev.boundpermit.decider.internal.policy.Rules;
import dev.boundpermit.decider.internal.policy.Window;
import dev.boundpermit.decider.internal.store.CounterTable;
import dev.boundpermit.decider.internal.store.DeciderTransaction;
import dev.boundpermit.decider.internal.store.IntentTable;
import dev.boundpermit.decider.internal.store.ZoneSetting;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Lists how much of each cap and limit is used now, a page at a time, in the order of their
 * counters' names.
 */
public record BudgetReader(DeciderTransaction transaction) {
  public static final int MOST_IN_A_PAGE = 1000;
  private static final int MOST_INTENTS_READ = 2000;

  /**
   * One page.
   *
   * @param last the counter after which the next page starts, or null if there is none
   */
  public record Page(List<BudgetState> budgets, @Nullable String last) {}

  /**
   * Returns the budgets after a counter's name. Those for a value, or for someone else than {@code
   * caller}, are listed only while something counts against them.
   *
   * @param caller null for all budgets, or else the caller whose own are wanted
   * @param wanted says which limits are listed
   */
  public Page after(String after, @Nullable String caller, Predicate<Limit> wanted, int most)
      throws SQLException {
    Rules rules = transaction.rules();
    CounterTable counters = new CounterTable(transaction);
    NavigableMap<String, @Nullable Ceiling> ceilings = new TreeMap<>();
    Set<String> evenIfUnused = new HashSet<>();
    if (caller == null) {
      rules.caps().forEach(cap -> ceilings.put(cap.name(), Ceiling.of(cap)));
      evenIfUnused.addAll(ceilings.keySet());
    }
    List<String> values = caller == null ? List.of() : List.of(caller);
    for (Limit limit : caller == null ? rules.limits() : limitsOf(caller)) {
      if (!wanted.test(limit)) {
        continue;
      }
      if (limit.perNames().size() == values.size()) {
        for (String dimension : limit.most().keySet()) {
          Ceiling ceiling = Ceiling.of(limit, values, dimension).orElseThrow();
          ceilings.put(ceiling.counter(), ceiling);
          evenIfUnused.add(ceiling.counter());
        }
      } else {
        for (String name :
            counters.names(
                Ceiling.prefix(limit, values), period(limit.window()), after, most + 1)) {
          // A currency that the limit no longer lists still takes its place in the page.
          ceilings.put(name, Ceiling.ofCounter(limit, name).orElse(null));
        }
      }
    }
    List<String> names = ceilings.tailMap(after, false).keySet().stream().limit(most + 1).toList();
    List<BudgetState> budgets = new ArrayList<>();
    for (String name : names.subList(0, Math.min(names.size(), most))) {
      Ceiling ceiling = ceilings.get(name);
      BudgetState budget = ceiling == null ? null : state(ceiling, counters);
      if (budget != null && (budget.consumed().signum() > 0 || evenIfUnused.contains(name))) {
        budgets.add(budget);
      }
    }
    return new Page(budgets, names.size() > most ? names.get(most - 1) : null);
  }

  /** Returns each budget that a past request would count against now, and how much it takes. */
  public Map<BudgetState, BigDecimal> takenBy(LedgerRow decision) throws SQLException {
    ActionAssessment action =
        ActionAssessment.of(transaction.rules(), RequestedAction.recorded(decision));
    CounterTable counters = new CounterTable(transaction);
    Map<BudgetState, BigDecimal> taken = new LinkedHashMap<>();
    for (Ceiling ceiling : action.ceilings(decision.caller())) {
      taken.put(state(ceiling, counters), action.takes(ceiling));
    }
    return taken;
  }

  /**
   * The money that actions hold while they wait for their report.
   *
   * @param isComplete false if some were left out, because there are too many or they are too large
   */
  public record Held(Function<BudgetState, BigDecimal> ofBudget, boolean isComplete) {}

  public Held held() throws SQLException {
    IntentTable table = new IntentTable(transaction);
    List<LedgerRow> intents = table.latestPending(MOST_INTENTS_READ);
    Map<String, List<ReservedAmount>> byCounter =
        ZoneSetting.reservedNow(transaction, intents).stream()
            .filter(ReservedAmount::isMoney)
            .collect(Collectors.groupingBy(ReservedAmount::name));
    return new Held(
        budget ->
            byCounter.getOrDefault(budget.ceiling().counter(), List.of()).stream()
                .filter(amount -> countsNow(amount, budget.ceiling().window()))
                .map(ReservedAmount::amount)
                .reduce(BigDecimal.ZERO, BigDecimal::add)
                .min(budget.consumed()),
        intents.size() >= table.countPending());
  }

  private boolean countsNow(ReservedAmount amount, Window window) {
    ReservedAmount.Rolling rolling = amount.rolling();
    return rolling == null
        ? amount.period().equals(period(window))
        : rolling.at().plus(rolling.span()).isAfter(transaction.now());
  }

  /** Returns the limits that count for each caller, under the policies that this one may use. */
  private Set<Limit> limitsOf(String caller) throws SQLException {
    Rules rules = transaction.rules();
    List<String> groups = transaction.principals().groupsOfCaller(caller);
    return rules.all().stream()
        .filter(rule -> rule.allows(caller, groups))
        .flatMap(rule -> rules.limitsOf(rule).stream())
        .filter(Limit::perCaller)
        .collect(Collectors.toSet());
  }

  private String period(Window window) {
    return window instanceof Window.Calendar calendar
        ? calendar.period(LocalDate.ofInstant(transaction.now(), transaction.zone()))
        : RollingCounter.SUM;
  }

  private BudgetState state(Ceiling ceiling, CounterTable counters) throws SQLException {
    Instant now = transaction.now();
    if (ceiling.window() instanceof Window.Calendar calendar) {
      return new BudgetState(
          ceiling,
          counters.total(ceiling.counter(), period(calendar)),
          calendar.end(now.atZone(transaction.zone())));
    }
    RollingCounter counter =
        new RollingCounter(
            counters, ceiling.counter(), ((Window.Rolling) ceiling.window()).span().length());
    BigDecimal consumed = counter.consumed(now, transaction.lastClockStep().at());
    return new BudgetState(
        ceiling,
        consumed,
        consumed.signum() == 0
            ? now
            : counter.roomAt(
                now, consumed, left -> left.compareTo(consumed.min(ceiling.most())) < 0));
  }
}
