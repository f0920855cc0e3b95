package dev.boundpermit.decider.refunds;

import dev.boundpermit.decider.refunds.RefundRules.Limit;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Limits as the manual describes them: a list of all that was permitted, added up when asked. */
final class LimitsModel {
  /** What shares a counter. The window and {@code per} are part of it, and the amount is not. */
  record Counter(String limit, Map<String, String> per, String window, String dimension) {
    static Counter of(Limit limit, Refund refund) {
      Map<String, String> per = new LinkedHashMap<>();
      limit
          .per()
          .forEach(by -> per.put(by, by.equals("caller") ? refund.agent() : refund.customer()));
      return new Counter(
          limit.name(),
          per,
          limit.window(),
          limit.countsCalls() ? RefundRules.CALLS : refund.currency());
    }

    boolean rolls() {
      return !window.equals("day") && !window.equals("month");
    }

    Duration span() {
      return Duration.parse((window.endsWith("d") ? "P" : "PT") + window.toUpperCase(Locale.ROOT));
    }
  }

  /**
   * One permitted action under one counter.
   *
   * @param periods the first day of each day or month that it counts in
   */
  private record Spend(
      long decision,
      Counter counter,
      BigDecimal amount,
      Instant at,
      Duration elapsed,
      Set<LocalDate> periods) {}

  /** A day from which the clock stepped back, and the elapsed time at which it would have ended. */
  private record LaterDay(LocalDate date, Duration until) {}

  private final List<LaterDay> laterDays = new ArrayList<>();
  private final List<Spend> spends = new ArrayList<>();
  private ZoneId zone = ZoneOffset.UTC;
  private Instant now = Instant.parse("2027-03-27T12:00:00Z");

  /** The sum of the clock's steps forwards. No time passes in a step backwards. */
  private Duration elapsed = Duration.ZERO;

  Instant now() {
    return now;
  }

  /** Notes that today may still be the real day, just before the clock steps back. */
  void keepCountingToday() {
    LocalDate today = LocalDate.ofInstant(now, zone);
    laterDays.add(
        new LaterDay(
            today, elapsed.plus(Duration.between(now, today.plusDays(1).atStartOfDay(zone)))));
  }

  void moveClock(Duration step) {
    now = now.plus(step);
    elapsed = step.isNegative() ? elapsed : elapsed.plus(step);
  }

  static BigDecimal cost(Limit limit, Refund refund) {
    return limit.countsCalls() ? BigDecimal.ONE : refund.amount();
  }

  void spend(long decision, List<Limit> limits, Refund refund) {
    for (Limit limit : limits) {
      Counter counter = Counter.of(limit, refund);
      spends.add(new Spend(decision, counter, cost(limit, refund), now, elapsed, periods(counter)));
    }
  }

  /** Only money is ever released. */
  void release(long decision) {
    spends.removeIf(
        spend ->
            spend.decision == decision && !spend.counter.dimension().equals(RefundRules.CALLS));
  }

  /** Carries what was spent today and this month over to the new zone's day and month. */
  void setZone(ZoneId to) {
    for (Spend spend : spends) {
      if (spend.periods.remove(period(spend.counter, zone))) {
        spend.periods.add(period(spend.counter, to));
      }
    }
    zone = to;
    laterDays.clear();
  }

  /** Returns every counter that something was ever counted under. */
  List<Counter> counters() {
    return spends.stream().map(spend -> spend.counter).distinct().toList();
  }

  BigDecimal used(Counter counter) {
    return counter.rolls()
        ? usedInSpanUpTo(counter, now)
        : sum(counter, spend -> spend.periods.contains(period(counter, zone)));
  }

  /**
   * Returns the most that is used in any window that has this moment in it. A rolling span is
   * measured both by the clock's readings and by the time that has passed, which differ once the
   * clock has stepped back.
   */
  BigDecimal mostUsedInAnyWindow(Counter counter) {
    BigDecimal most = used(counter);
    if (counter.rolls()) {
      most =
          most.max(
              sum(counter, spend -> elapsed.minus(spend.elapsed).compareTo(counter.span()) < 0));
      for (Spend last : spends) {
        if (last.at.isAfter(now) && last.at.isBefore(now.plus(counter.span()))) {
          most = most.max(usedInSpanUpTo(counter, last.at));
        }
      }
    } else {
      for (LocalDate period : periods(counter)) {
        most = most.max(sum(counter, spend -> spend.periods.contains(period)));
      }
    }
    return most;
  }

  /** Returns the next day or month, or the first moment at which a rolling span's use is so low. */
  Instant resetsAt(Counter counter, Predicate<BigDecimal> lowEnough) {
    if (!counter.rolls()) {
      LocalDate start = period(counter, zone);
      return (counter.window().equals("day") ? start.plusDays(1) : start.plusMonths(1))
          .atStartOfDay(zone)
          .toInstant();
    }
    return spends.stream()
        .filter(spend -> spend.counter.equals(counter))
        .map(spend -> spend.at.plus(counter.span()))
        .filter(end -> end.isAfter(now) && lowEnough.test(usedInSpanUpTo(counter, end)))
        .min(Instant::compareTo)
        .orElse(null);
  }

  private BigDecimal usedInSpanUpTo(Counter counter, Instant end) {
    return sum(
        counter, spend -> spend.at.isAfter(end.minus(counter.span())) && !spend.at.isAfter(end));
  }

  private BigDecimal sum(Counter counter, Predicate<Spend> counts) {
    return spends.stream()
        .filter(spend -> spend.counter.equals(counter) && counts.test(spend))
        .map(spend -> spend.amount)
        .reduce(BigDecimal.ZERO, BigDecimal::add);
  }

  private Set<LocalDate> periods(Counter counter) {
    Set<LocalDate> periods = new HashSet<>(Set.of(period(counter, zone)));
    for (LaterDay day : laterDays) {
      if (day.until.compareTo(elapsed) > 0 && day.date.isAfter(LocalDate.ofInstant(now, zone))) {
        periods.add(period(counter, day.date));
      }
    }
    return periods;
  }

  private LocalDate period(Counter counter, ZoneId in) {
    return period(counter, LocalDate.ofInstant(now, in));
  }

  private static LocalDate period(Counter counter, LocalDate day) {
    return counter.window().equals("month") ? day.withDayOfMonth(1) : day;
  }
}
