package dev.boundpermit.decider.internal.ledger;

import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/**
 * Adds up many entries of a {@link RollingCounter} without reading each. An agent could otherwise
 * make very many small payments, wait until they leave the window, and have every denial read them
 * all while other calls wait.
 *
 * <p>A <em>subtotal</em> is a counter that adds up the entries after the subtotal before it. Its
 * period is the time of the last of them.
 */
record RollingSubtotals(RollingCounter of) {
  /** How many entries make a subtotal. A counter with fewer in its window gets none. */
  static final int ENTRIES = 128;

  /** The period of a counter that expires with the newest subtotal, and so gives its time. */
  private static final String NEWEST = "newest";

  /** Writes the subtotals that are due, for the window that ends now. */
  void extend(Instant now) throws SQLException {
    Instant start = now.minus(of.span());
    Instant after =
        of.spending().find(name(), NEWEST).map(of::latest).filter(start::isBefore).orElse(start);
    List<Counter> entries = of.spending().between(of.name(), after, now, Integer.MAX_VALUE);
    for (int end = ENTRIES; end <= entries.size(); end += ENTRIES) {
      Counter last = entries.get(end - 1);
      BigDecimal total = sum(entries.subList(end - ENTRIES, end));
      of.spending().put(new Counter(name(), last.period(), total, last.expiresAt()));
      of.spending().put(new Counter(name(), NEWEST, BigDecimal.ZERO, last.expiresAt()));
    }
  }

  /** Applies a change in an entry of the latest window to its subtotal, if it has one yet. */
  void adjust(Instant at, BigDecimal change) throws SQLException {
    Duration span = of.span();
    for (Counter subtotal : of.spending().between(name(), at.minusMillis(1), at.plus(span), 1)) {
      of.spending().put(subtotal.withTotal(subtotal.total().add(change)));
    }
  }

  /** Adds up the entries after one time and up to another, both in the latest window. */
  BigDecimal total(Instant after, Instant through) throws SQLException {
    List<Counter> few = of.spending().between(of.name(), after, through, ENTRIES);
    if (few.size() < ENTRIES) {
      return sum(few);
    }
    List<Counter> subtotals = of.spending().between(name(), after, through, Integer.MAX_VALUE);
    if (subtotals.isEmpty()) {
      return of.entries(after, through);
    }
    // The first subtotal may include earlier entries, so its own are read.
    return of.entries(after, of.latest(subtotals.get(0)))
        .add(sum(subtotals.subList(1, subtotals.size())))
        .add(of.entries(of.latest(subtotals.get(subtotals.size() - 1)), through));
  }

  static BigDecimal sum(List<Counter> counters) {
    return counters.stream().map(Counter::total).reduce(BigDecimal.ZERO, BigDecimal::add);
  }

  private String name() {
    return RollingCounter.nameOfSubtotals(of.name());
  }
}
