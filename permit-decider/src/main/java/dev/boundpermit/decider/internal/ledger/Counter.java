package dev.boundpermit.decider.internal.ledger;

import dev.boundpermit.decider.internal.policy.Ceiling;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneOffset;

/**
 * What is spent or reserved under one name in one period.
 *
 * @param expiresAt when no decision needs it any more, in Unix milliseconds
 */
public record Counter(String name, String period, BigDecimal total, long expiresAt) {
  /** A cap has one counter a day, so its counters are kept for good. */
  public static final long NEVER = Long.MAX_VALUE;

  /** Returns the counter of a day or a month. It outlasts that period in every time zone. */
  static Counter ofCalendar(String name, String period, BigDecimal total) {
    if (!Ceiling.isOfLimit(name)) {
      return new Counter(name, period, total, NEVER);
    }
    boolean isMonth = period.indexOf('-') == period.lastIndexOf('-');
    LocalDate last = isMonth ? YearMonth.parse(period).atEndOfMonth() : LocalDate.parse(period);
    return new Counter(
        name,
        period,
        total,
        last.plusDays(2).atStartOfDay(ZoneOffset.UTC).toInstant().toEpochMilli());
  }

  Counter withTotal(BigDecimal other) {
    return new Counter(name, period, other, expiresAt);
  }
}
