package dev.boundpermit.decider.internal.store;

import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/**
 * Records in the ledger that the clock has stepped back, that is, gone backwards.
 *
 * <p>The decider cannot tell whether the clock is wrong now or was wrong before, so it allows only
 * what both times allow. Whatever had expired by the later time stays expired. Spending also counts
 * against the later day, for as long as that day had left to run. The later time is never used as
 * the current time, because one reading far in the future would then freeze the decider's time for
 * good.
 */
public final class ClockStep {
  /** The clocks of two nodes may differ by this much with no row written. */
  private static final Duration TOLERANCE = Duration.ofSeconds(5);

  private static final Duration MOST_AHEAD = Duration.ofHours(1);

  private static final Duration LONGEST_DAY = Duration.ofHours(25);

  /** A day that the clock had reached, which may be the real day until the given time. */
  public record LaterDay(LocalDate date, Instant until) {}

  /** When the clock last stepped back, and the days that it had reached. */
  public record Last(Instant at, List<LaterDay> laterDays) {
    public static final Last NEVER = new Last(Instant.MIN, List.of());

    public static Last recorded(LedgerRow step) {
      return new Last(
          step.createdAt(),
          step.objects("later_days").stream()
              .map(day -> new LaterDay(LocalDate.parse(day.string("date")), day.instant("until")))
              .toList());
    }
  }

  private ClockStep() {}

  /** Tells whether the clock is behind an earlier reading by more than two nodes may differ. */
  static boolean isBehind(DeciderTransaction transaction) throws SQLException {
    return transaction.latest().isAfter(transaction.now().plus(TOLERANCE));
  }

  /**
   * Tells whether a row is dated so far ahead of the clock that its age is unknown. Whatever it
   * opened counts as ended, because it could otherwise stay open for years.
   */
  public static boolean isDatedAhead(DeciderTransaction transaction, LedgerRow row) {
    return row.createdAt().isAfter(transaction.now().plus(MOST_AHEAD));
  }

  /** Adds a row for a step that is large, or that crosses midnight. */
  static void record(DeciderTransaction transaction, Instant from) throws SQLException {
    LocalDate reached = LocalDate.ofInstant(from, transaction.zone());
    boolean crossesMidnight =
        reached.isAfter(LocalDate.ofInstant(transaction.now(), transaction.zone()));
    Instant limit = transaction.now().plus(LONGEST_DAY);
    List<LaterDay> days = new ArrayList<>();
    for (LaterDay day : transaction.lastClockStep().laterDays()) {
      if (day.until().isAfter(transaction.now())) {
        days.add(new LaterDay(day.date(), Collections.min(List.of(day.until(), limit))));
      }
    }
    boolean wasKnown = days.removeIf(day -> crossesMidnight && day.date().equals(reached));
    if (!from.isAfter(transaction.now().plus(TOLERANCE)) && (wasKnown || !crossesMidnight)) {
      return;
    }
    if (crossesMidnight) {
      Duration left =
          Duration.between(from, reached.plusDays(1).atStartOfDay(transaction.zone()).toInstant());
      days.add(new LaterDay(reached, transaction.now().plus(left)));
    }
    transaction.append(
        LedgerRow.Kind.CLOCK_STEP,
        JsonValues.members(
            "from",
            from.toString(),
            "later_days",
            days.stream()
                .map(day -> Map.of("date", day.date().toString(), "until", day.until().toString()))
                .toList()));
  }

  /**
   * Returns the latest time that the clock has shown since the row with this number was written.
   */
  public static Instant latestSince(DeciderTransaction transaction, long seq) throws SQLException {
    List<Instant> times = new ArrayList<>(List.of(transaction.latest()));
    transaction
        .rowsAfter(seq, LedgerRow.Kind.CLOCK_STEP)
        .forEach(step -> times.add(step.fields().instant("from")));
    return Collections.max(times);
  }
}
