package dev.boundpermit.decider;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.json.JsonValues;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneId;
import java.util.Collection;
import java.util.Map;

/** A move to another zone. It may be another day there, and that must not reopen a cap. */
record ZoneChange(Instant at, ZoneId from, ZoneId to) {
  /** Maps today and this month, as they were called, to what they are called now. */
  Map<String, String> periods() {
    LocalDate before = LocalDate.ofInstant(at, from);
    LocalDate after = LocalDate.ofInstant(at, to);
    return Map.of(
        before.toString(),
        after.toString(),
        YearMonth.from(before).toString(),
        YearMonth.from(after).toString());
  }

  /** Adds the named counters' totals to the new day and month, which may have totals already. */
  void carry(Spending spending, Collection<String> names) throws SQLException {
    for (String name : names) {
      for (Map.Entry<String, String> period : periods().entrySet()) {
        BigDecimal spent = spending.total(name, period.getKey());
        if (spent.signum() > 0 && !period.getKey().equals(period.getValue())) {
          spending.set(name, period.getValue(), spending.total(name, period.getValue()).add(spent));
        }
      }
    }
  }

  @CanIgnoreReturnValue
  static Row make(Book book, ZoneId zone, String by) throws SQLException {
    Row row = book.append(Row.Kind.ZONE, JsonValues.members("zone", zone.getId(), "by", by));
    book.change("UPDATE boundpermit_decider SET zone = ?", zone.getId());
    new ZoneChange(book.now, book.zone, zone)
        .carry(
            new Counters(book),
            book.sql.list(
                "SELECT DISTINCT name FROM boundpermit_counter", name -> name.getString(1)));
    return row;
  }
}
