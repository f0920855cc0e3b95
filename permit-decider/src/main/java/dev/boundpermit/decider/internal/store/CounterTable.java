package dev.boundpermit.decider.internal.store;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.decider.internal.ledger.Counter;
import dev.boundpermit.decider.internal.ledger.RollingCounter;
import dev.boundpermit.decider.internal.ledger.Spending;
import dev.boundpermit.decider.internal.policy.Ceiling;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The tables of what is spent or reserved: one for caps, and one for limits. An instance caches
 * what it reads, so use it within one call. The calls of one commit also share {@link KnownRows}.
 */
public final class CounterTable implements Spending {
  static final String OF_CAPS =
      "SELECT name, period, total, " + Counter.NEVER + " FROM boundpermit_counter WHERE ";
  static final String OF_LIMITS =
      "SELECT name, period, total, expires_at FROM boundpermit_limit_counter WHERE ";

  private record Range(String name, Instant after, Instant through, int most) {}

  private final DeciderTransaction transaction;
  private final Map<List<String>, Optional<Counter>> read = new HashMap<>();
  private final Map<Range, List<Counter>> ranges = new HashMap<>();

  public CounterTable(DeciderTransaction transaction) {
    this.transaction = transaction;
  }

  @Override
  public Optional<Counter> find(String name, String period) throws SQLException {
    List<String> key = List.of(name, period);
    if (!read.containsKey(key)) {
      Optional<Counter> found = transaction.known().counters.get(key);
      if (found == null) {
        found =
            transaction
                .sql()
                .first(
                    (Ceiling.isOfLimit(name) ? OF_LIMITS : OF_CAPS) + "name = ? AND period = ?",
                    CounterTable::counter,
                    name,
                    period);
      }
      remember(key, found);
    }
    return requireNonNull(read.get(key));
  }

  @Override
  public void put(Counter counter) {
    List<String> key = List.of(counter.name(), counter.period());
    transaction.deferring().putCounter(counter, hasExpiry(key, counter.expiresAt()));
    remember(key, Optional.of(counter));
    KnownRows.Entries entries = transaction.known().entries.get(counter.name());
    if (entries != null) {
      entries.byPeriod().put(counter.period(), counter);
    }
    ranges.keySet().removeIf(range -> range.name().equals(counter.name()));
  }

  private void remember(List<String> key, Optional<Counter> counter) {
    read.put(key, counter);
    if (transaction.hasLock()) {
      transaction.known().counters.put(key, counter);
    }
  }

  @Override
  public List<Counter> inPeriod(String period) throws SQLException {
    return transaction
        .sql()
        .list(
            OF_CAPS + "period = ? UNION ALL " + OF_LIMITS + "period = ?",
            CounterTable::counter,
            period,
            period);
  }

  @Override
  public List<Counter> between(String name, Instant after, Instant through, int most)
      throws SQLException {
    Range range = new Range(name, after, through, most);
    List<Counter> found = ranges.get(range);
    KnownRows.Entries entries = transaction.known().entries.get(name);
    if (found == null && entries != null) {
      found =
          entries
              .between(RollingCounter.period(after), RollingCounter.period(through), most)
              .orElse(null);
    }
    if (found == null) {
      found =
          transaction
              .sql()
              .list(
                  OF_LIMITS + "name = ? AND period > ? AND period <= ? ORDER BY period LIMIT ?",
                  CounterTable::counter,
                  name,
                  RollingCounter.period(after),
                  RollingCounter.period(through),
                  most);
      ranges.put(range, found);
    }
    return found;
  }

  /**
   * Returns the first names of limits' counters that have a prefix and a period, and sort after a
   * name.
   */
  public List<String> names(String prefix, String period, String after, int most)
      throws SQLException {
    return transaction
        .sql()
        .list(
            "SELECT name FROM boundpermit_limit_counter WHERE name > ? AND name < ? AND period = ? ORDER BY name LIMIT ?",
            row -> row.getString(1),
            Collections.max(List.of(prefix, after)),
            // A prefix is followed by the quote that opens a value.
            prefix + (char) ('"' + 1),
            period,
            most);
  }

  private boolean hasExpiry(List<String> key, long expiresAt) {
    return read.getOrDefault(key, Optional.empty())
        .filter(stored -> stored.expiresAt() == expiresAt)
        .isPresent();
  }

  static Counter counter(ResultSet row) throws SQLException {
    return new Counter(
        row.getString(1), row.getString(2), new BigDecimal(row.getString(3)), row.getLong(4));
  }
}
