package dev.boundpermit.decider.internal.ledger;

import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The counters of what is spent or reserved under each cap and limit. */
public interface Spending {
  Optional<Counter> find(String name, String period) throws SQLException;

  void put(Counter counter) throws SQLException;

  /** Returns every counter of one day or month. */
  List<Counter> inPeriod(String period) throws SQLException;

  /** Returns the first entries of a rolling window after one time and up to another, in order. */
  List<Counter> between(String name, Instant after, Instant through, int most) throws SQLException;

  default BigDecimal total(String name, String period) throws SQLException {
    return find(name, period).map(Counter::total).orElse(BigDecimal.ZERO);
  }

  /**
   * Returns how much already counts against an amount that is about to be reserved.
   *
   * @param lastClockStep when the clock last stepped back
   */
  default BigDecimal consumed(ReservedAmount amount, Instant lastClockStep) throws SQLException {
    ReservedAmount.Rolling rolling = amount.rolling();
    return rolling == null
        ? total(amount.name(), amount.period())
        : new RollingCounter(this, amount.name(), rolling.span())
            .consumed(rolling.at(), lastClockStep);
  }

  default void reserve(List<ReservedAmount> reserved) throws SQLException {
    for (ReservedAmount amount : reserved) {
      ReservedAmount.Rolling rolling = amount.rolling();
      if (rolling == null) {
        put(
            find(amount.name(), amount.period())
                .map(counter -> counter.withTotal(counter.total().add(amount.amount())))
                .orElseGet(
                    () -> Counter.ofCalendar(amount.name(), amount.period(), amount.amount())));
      } else {
        new RollingCounter(this, amount.name(), rolling.span())
            .add(rolling.at(), amount.amount(), amount.isMoney());
      }
    }
  }

  /**
   * Takes money off the period in which it was reserved, unless that counter is purged. A request
   * still counts against a cap or a limit on calls.
   */
  default void release(List<ReservedAmount> reserved) throws SQLException {
    for (ReservedAmount amount : reserved) {
      Counter counter = amount.isMoney() ? find(amount.name(), amount.period()).orElse(null) : null;
      if (counter != null) {
        BigDecimal released = amount.amount().min(counter.total());
        put(counter.withTotal(counter.total().subtract(released)));
        ReservedAmount.Rolling rolling = amount.rolling();
        if (rolling != null) {
          new RollingCounter(this, amount.name(), rolling.span())
              .adjustSum(rolling.at(), released.negate());
        }
      }
    }
  }
}
