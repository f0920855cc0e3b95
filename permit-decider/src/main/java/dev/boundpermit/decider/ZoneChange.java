package dev.boundpermit.decider;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.json.JsonValues;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A move to another zone. It may be another day there, and that must not reopen a cap, so today's
 * and this month's totals move along.
 *
 * @param copies true for a row of format version 1, which left the totals in the old day too
 */
record ZoneChange(Instant at, ZoneId from, ZoneId to, boolean copies) {
  static ZoneChange recorded(Row row, ZoneId from) {
    return new ZoneChange(
        row.createdAt(), from, ZoneId.of(row.string("zone")), row.isFirstFormat());
  }

  @CanIgnoreReturnValue
  static Row make(Book book, ZoneId zone, String by) throws SQLException {
    Row row =
        book.append(
            Row.Kind.ZONE,
            JsonValues.members("zone", zone.getId(), "replaces", book.zone.getId(), "by", by));
    book.change("UPDATE boundpermit_decider SET zone = ?", zone.getId());
    recorded(row, book.zone).carry(new Counters(book));
    return row;
  }

  /** Returns an intent's holds under the days and months in which they are counted now. */
  static List<Spending.Hold> holdsNow(Book book, Row intent) throws SQLException {
    List<Spending.Hold> holds = Spending.Hold.of(intent, "held");
    for (Row row : book.rowsAfter(intent.seq(), Row.Kind.ZONE)) {
      if (!row.isFirstFormat()) {
        holds = recorded(row, ZoneId.of(row.string("replaces"))).moved(holds);
      }
    }
    return holds;
  }

  /** Adds each counter's total to the new day and month, which may have totals already. */
  void carry(Spending spending) throws SQLException {
    for (String name : spending.names()) {
      for (Map.Entry<String, String> period : periods().entrySet()) {
        BigDecimal spent = spending.total(name, period.getKey());
        if (spent.signum() > 0) {
          spending.set(name, period.getValue(), spending.total(name, period.getValue()).add(spent));
          spending.set(name, period.getKey(), copies ? spent : BigDecimal.ZERO);
        }
      }
    }
  }

  List<Spending.Hold> moved(List<Spending.Hold> holds) {
    Map<String, String> periods = copies ? Map.of() : periods();
    return holds.stream()
        .map(
            hold ->
                new Spending.Hold(
                    hold.name(),
                    periods.getOrDefault(hold.period(), hold.period()),
                    hold.amount(),
                    hold.isMoney()))
        .toList();
  }

  /** Maps today and this month to their names in the new zone, where those differ. */
  private Map<String, String> periods() {
    LocalDate before = LocalDate.ofInstant(at, from);
    LocalDate after = LocalDate.ofInstant(at, to);
    Map<String, String> periods = new HashMap<>();
    periods.put(before.toString(), after.toString());
    periods.put(YearMonth.from(before).toString(), YearMonth.from(after).toString());
    periods.entrySet().removeIf(period -> period.getKey().equals(period.getValue()));
    return periods;
  }
}
