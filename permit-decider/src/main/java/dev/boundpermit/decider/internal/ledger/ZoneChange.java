package dev.boundpermit.decider.internal.ledger;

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
 * A change of the time zone in which days and months are counted. The date may differ in the new
 * zone. That must not reset a cap, so today's and this month's totals move to the new date.
 *
 * @param copies true for a row of format version 1, which left the totals in the old day too
 */
public record ZoneChange(Instant at, ZoneId from, ZoneId to, boolean copies) {
  public static ZoneChange recorded(LedgerRow row, ZoneId from) {
    return new ZoneChange(
        row.createdAt(), from, ZoneId.of(row.string("zone")), row.isFirstFormat());
  }

  /** Adds each counter's total to the new day and month, which may have totals already. */
  public void carry(Spending spending) throws SQLException {
    for (Map.Entry<String, String> period : periods().entrySet()) {
      for (Counter old : spending.inPeriod(period.getKey())) {
        if (old.total().signum() > 0) {
          spending.put(
              Counter.ofCalendar(
                  old.name(),
                  period.getValue(),
                  spending.total(old.name(), period.getValue()).add(old.total())));
          spending.put(copies ? old : old.withTotal(BigDecimal.ZERO));
        }
      }
    }
  }

  public List<ReservedAmount> moved(List<ReservedAmount> reserved) {
    Map<String, String> periods = copies ? Map.of() : periods();
    return reserved.stream()
        .map(amount -> amount.in(periods.getOrDefault(amount.period(), amount.period())))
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
