package dev.boundpermit.decider.internal.ledger;

import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;

/**
 * What one caller or value has spent under a limit with a rolling window.
 *
 * <p>Each amount is an <em>entry</em>, a counter whose period is its time. One more counter, the
 * <em>sum</em>, adds up the entries in the window that ends at the latest of them. A decision
 * starts from the sum and reads only the entries that have left the window since, so its cost does
 * not grow with what the window holds. It needs those entries, so each is kept for two windows.
 * Where they are many, it reads {@link RollingSubtotals} instead.
 */
public record RollingCounter(Spending spending, String name, Duration span) {
  /** The period of the sum. It sorts after every entry's. */
  public static final String SUM = "sum";

  /** Of one width, so that the order of the text is the order of time. */
  private static final DateTimeFormatter PERIOD =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSX", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  private static final int MOST_SEARCHED = 1000;

  /** Returns the period of the entry with this time. */
  public static String period(Instant at) {
    return PERIOD.format(at);
  }

  /** Returns the name under which a counter's {@link RollingSubtotals} are kept. */
  public static String nameOfSubtotals(String name) {
    return "subtotal:" + name;
  }

  /**
   * Returns how much counts against an amount that is reserved now.
   *
   * <p>After the clock has stepped back, some entries are dated ahead of it. Those less than a
   * window ahead always count, since one window could hold both them and the new amount. The others
   * count for one window after the step, since they may be the recent ones.
   */
  public BigDecimal consumed(Instant now, Instant lastClockStep) throws SQLException {
    Counter sum = spending.find(name, SUM).orElse(null);
    Instant start = now.minus(span);
    if (sum == null || !latest(sum).isAfter(start)) {
      return BigDecimal.ZERO;
    }
    Instant sumStart = latest(sum).minus(span);
    if (!start.isBefore(sumStart)) {
      return sum.total().subtract(new RollingSubtotals(this).total(sumStart, start));
    }
    return sumStart.isBefore(now) || lastClockStep.isAfter(start)
        ? sum.total().add(entries(start, sumStart))
        : entries(start, now.plus(span).minusMillis(1));
  }

  /**
   * Returns when enough will have left the window. If that takes many entries, or never happens, it
   * is when all have left.
   *
   * @param hasRoom tests what would still be consumed
   */
  public Instant roomAt(Instant now, BigDecimal consumed, Predicate<BigDecimal> hasRoom)
      throws SQLException {
    BigDecimal left = consumed;
    for (Counter entry : spending.between(name, now.minus(span), now.plus(span), MOST_SEARCHED)) {
      left = left.subtract(entry.total());
      if (hasRoom.test(left)) {
        return Instant.parse(entry.period()).plus(span);
      }
    }
    Instant empty =
        spending
            .find(name, SUM)
            .map(sum -> latest(sum).plus(span))
            .filter(now::isBefore)
            .orElse(now);
    return Collections.min(List.of(empty, now.plus(span).plus(span)));
  }

  void add(Instant at, BigDecimal amount, boolean isMoney) throws SQLException {
    Instant latest = spending.find(name, SUM).map(this::latest).orElse(Instant.MIN);
    BigDecimal entry = amount;
    if (at.isAfter(latest)) {
      BigDecimal consumed = consumed(at, Instant.MIN);
      // Each entry holds at least one call. Looking only once a second keeps a busy counter cheap.
      boolean mayHaveMany =
          isMoney
              ? latest.isAfter(at.minus(span))
              : consumed.longValue() >= RollingSubtotals.ENTRIES;
      if (mayHaveMany && at.getEpochSecond() > latest.getEpochSecond()) {
        new RollingSubtotals(this).extend(at);
      }
      spending.put(new Counter(name, SUM, consumed.add(amount), expiry(at)));
    } else {
      entry = entry.add(spending.total(name, period(at)));
      adjustSum(at, amount);
    }
    spending.put(new Counter(name, period(at), entry, expiry(at)));
  }

  /** Applies a change in an entry to the sum, if the sum includes that entry. */
  void adjustSum(Instant at, BigDecimal change) throws SQLException {
    Counter sum = spending.find(name, SUM).orElse(null);
    if (sum != null && at.isAfter(latest(sum).minus(span))) {
      spending.put(sum.withTotal(sum.total().add(change)));
      new RollingSubtotals(this).adjust(at, change);
    }
  }

  private long expiry(Instant at) {
    return at.plus(span).plus(span).toEpochMilli();
  }

  /** Returns the time of the latest entry in a sum or a subtotal, which expires with that entry. */
  Instant latest(Counter sum) {
    return Instant.ofEpochMilli(sum.expiresAt()).minus(span).minus(span);
  }

  BigDecimal entries(Instant after, Instant through) throws SQLException {
    return RollingSubtotals.sum(spending.between(name, after, through, Integer.MAX_VALUE));
  }
}
