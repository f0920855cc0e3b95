package dev.boundpermit.decider.internal.ledger;

import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.List;

/** The counters of what is spent or reserved under each cap, for each day or month. */
public interface Spending {

  BigDecimal total(String name, String period) throws SQLException;

  void set(String name, String period, BigDecimal total) throws SQLException;

  /** Returns the name of every counter. */
  List<String> names() throws SQLException;

  default void reserve(List<ReservedAmount> reserved) throws SQLException {
    for (ReservedAmount amount : reserved) {
      set(
          amount.name(),
          amount.period(),
          total(amount.name(), amount.period()).add(amount.amount()));
    }
  }

  /**
   * Takes money off the day and month in which it was reserved. A request still counts against
   * {@code daily_rate}.
   */
  default void release(List<ReservedAmount> reserved) throws SQLException {
    for (ReservedAmount amount : reserved) {
      if (amount.isMoney()) {
        set(
            amount.name(),
            amount.period(),
            total(amount.name(), amount.period()).subtract(amount.amount()));
      }
    }
  }
}
