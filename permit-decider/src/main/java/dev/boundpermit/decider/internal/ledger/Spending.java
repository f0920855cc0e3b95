package dev.boundpermit.decider.internal.ledger;

import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.List;

/** What has been settled or is held under each cap. */
public interface Spending {

  BigDecimal total(String name, String period) throws SQLException;

  void set(String name, String period, BigDecimal total) throws SQLException;

  /** Returns the name of every counter. */
  List<String> names() throws SQLException;

  default void reserve(List<ReservedAmount> holds) throws SQLException {
    for (ReservedAmount hold : holds) {
      set(hold.name(), hold.period(), total(hold.name(), hold.period()).add(hold.amount()));
    }
  }

  /** Gives money back to the day and the month that it was taken from. A call stays counted. */
  default void release(List<ReservedAmount> holds) throws SQLException {
    for (ReservedAmount hold : holds) {
      if (hold.isMoney()) {
        set(hold.name(), hold.period(), total(hold.name(), hold.period()).subtract(hold.amount()));
      }
    }
  }
}
