package dev.boundpermit.decider.internal.policy;

import dev.boundpermit.core.internal.text.Text;
import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZonedDateTime;

/** The time over which a cap or a limit counts. */
public sealed interface Window {
  /** Returns it as a policy spells it. */
  String text();

  /** A day or a month in the decider's time zone. */
  enum Calendar implements Window {
    DAY,
    MONTH;

    @Override
    public String text() {
      return Text.lowerAscii(name());
    }

    /** Names the day or the month that a date is in. */
    public String period(LocalDate date) {
      return this == MONTH ? YearMonth.from(date).toString() : date.toString();
    }

    /** Returns when the day or the month that a time is in ends. */
    public Instant end(ZonedDateTime time) {
      LocalDate date = time.toLocalDate();
      return (this == MONTH ? date.withDayOfMonth(1).plusMonths(1) : date.plusDays(1))
          .atStartOfDay(time.getZone())
          .toInstant();
    }
  }

  /** A span that always ends now. */
  record Rolling(Span span) implements Window {
    @Override
    public String text() {
      return span.text();
    }
  }
}
