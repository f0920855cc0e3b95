package dev.boundpermit.server.studio.store;

import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDate;

/**
 * What one caller did on one day.
 *
 * @param currency empty for the decisions that spent nothing
 */
public record DayTotal(
    LocalDate day,
    String caller,
    String currency,
    long permitted,
    long proposed,
    long denied,
    BigDecimal spent) {
  static DayTotal read(ResultSet row) throws SQLException {
    return new DayTotal(
        LocalDate.parse(row.getString(1)),
        row.getString(2),
        row.getString(3),
        row.getLong(4),
        row.getLong(5),
        row.getLong(6),
        new BigDecimal(row.getString(7)));
  }

  DayTotal plus(DayTotal other) {
    return new DayTotal(
        day,
        caller,
        currency,
        permitted + other.permitted,
        proposed + other.proposed,
        denied + other.denied,
        spent.add(other.spent));
  }
}
