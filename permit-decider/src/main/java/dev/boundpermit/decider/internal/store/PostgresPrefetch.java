package dev.boundpermit.decider.internal.store;

import dev.boundpermit.core.internal.sql.Sql;
import dev.boundpermit.decider.internal.ledger.Counter;
import dev.boundpermit.decider.internal.ledger.RollingCounter;
import dev.boundpermit.decider.internal.policy.Ceiling;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Takes the writers' lock in PostgreSQL, and in the same round trip reads what its calls expect.
 */
final class PostgresPrefetch {
  /** A larger row of the ledger is read when its call needs it. */
  private static final int LARGEST_ROW = 16 * 1024;

  private static final int MOST_ENTRIES = 128;

  /**
   * For each rolling counter, the entries from where the window of its sum starts. A sum expires
   * two windows after that window ends. A counter with no such entries still has a row.
   */
  private static final String ENTRIES =
      """
      SELECT c.*, n, after, through
      FROM (
        SELECT n, through, coalesce((
          SELECT to_char(to_timestamp((expires_at - 3 * span) / 1000) AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.')
            || lpad(((expires_at - 3 * span) %% 1000)::text, 3, '0') || 'Z'
          FROM boundpermit_limit_counter WHERE name = n AND period = '%s'), earliest) AS after
        FROM unnest(?::text[], ?::bigint[], ?::text[], ?::text[]) AS w(n, span, earliest, through) OFFSET 0) AS w
      LEFT JOIN LATERAL (%s name = n AND period > after AND period <= through ORDER BY period LIMIT %d) AS c ON TRUE"""
          .formatted(RollingCounter.SUM, CounterTable.OF_LIMITS, MOST_ENTRIES);

  private static final String READS =
      String.join(
          ";\n",
          "",
          DeciderState.SELECT,
          RequestTable.SELECT + "= ANY (?)",
          """
          SELECT s FROM unnest(?::text[]) AS s WHERE (
            SELECT 1 FROM boundpermit_request WHERE request_id BETWEEN s || '%s' AND s || '%s' LIMIT 1) IS NULL"""
              .formatted(RequestTable.LOWEST_END, RequestTable.HIGHEST_END),
          counters(CounterTable.OF_CAPS),
          counters(CounterTable.OF_LIMITS),
          ENTRIES,
          "SELECT seq, deadline, permit FROM boundpermit_intent WHERE seq = ANY (?)",
          """
          SELECT seq, hash, CASE WHEN bytes <= %d THEN line END FROM boundpermit_ledger
          WHERE seq = ANY (?::bigint[] || (SELECT max(seq) FROM boundpermit_ledger))"""
              .formatted(LARGEST_ROW));

  private PostgresPrefetch() {}

  /**
   * Each statement has a snapshot of its own, so the reads see all that the last writer committed.
   *
   * @param begin statements that begin the transaction, and end by taking the lock
   */
  static void lockAndRead(Sql sql, List<String> begin, ExpectedReads expected, KnownRows known)
      throws SQLException {
    List<List<String>> caps = new ArrayList<>(expected.counters);
    List<List<String>> limits = new ArrayList<>(expected.counters);
    caps.removeIf(key -> Ceiling.isOfLimit(key.get(0)));
    limits.removeIf(key -> !Ceiling.isOfLimit(key.get(0)));
    Collection<ExpectedReads.Range> ranges = expected.ranges.values();
    expected.requests.forEach(id -> known.requests.put(id, Optional.empty()));
    expected.counters.forEach(key -> known.counters.put(key, Optional.empty()));
    expected.intents.forEach(seq -> known.intents.put(seq, Optional.empty()));
    var unused =
        sql.execute(
            String.join(";\n", begin) + READS,
            statement -> {
              for (int i = 1; i < begin.size(); i++) {
                statement.getMoreResults();
              }
              read(statement, known);
              return true;
            },
            expected.requests.toArray(new String[0]),
            expected.requestStarts.toArray(new String[0]),
            column(caps, 0),
            column(caps, 1),
            column(limits, 0),
            column(limits, 1),
            expected.ranges.keySet().toArray(new String[0]),
            ranges.stream().mapToLong(range -> range.span().toMillis()).toArray(),
            ranges.stream().map(ExpectedReads.Range::after).toArray(String[]::new),
            ranges.stream().map(ExpectedReads.Range::through).toArray(String[]::new),
            expected.intents.stream().mapToLong(Long::longValue).toArray(),
            expected.rows.stream().mapToLong(Long::longValue).toArray());
  }

  private static void read(PreparedStatement results, KnownRows known) throws SQLException {
    known.state = DeciderState.read(next(results));
    for (ResultSet row = next(results); row.next(); ) {
      known.requests.put(row.getString("request_id"), Optional.of(RequestTable.read(row)));
    }
    for (ResultSet row = next(results); row.next(); ) {
      known.unusedStarts.add(row.getString(1));
    }
    readCounters(next(results), known);
    readCounters(next(results), known);
    readEntries(next(results), known);
    for (ResultSet row = next(results); row.next(); ) {
      known.intents.put(
          row.getLong(1), Optional.of(new IntentTable.Pending(row.getLong(2), row.getString(3))));
    }
    for (ResultSet row = next(results); row.next(); ) {
      known.hashes.put(row.getLong(1), row.getString(2));
      String line = row.getString(3);
      if (line != null) {
        known.lines.put(row.getLong(1), line);
      }
    }
  }

  private static void readCounters(ResultSet row, KnownRows known) throws SQLException {
    while (row.next()) {
      Counter counter = CounterTable.counter(row);
      known.counters.put(List.of(counter.name(), counter.period()), Optional.of(counter));
    }
  }

  private static void readEntries(ResultSet row, KnownRows known) throws SQLException {
    while (row.next()) {
      KnownRows.Entries first =
          new KnownRows.Entries(row.getString("after"), row.getString("through"), new TreeMap<>());
      KnownRows.Entries entries = known.entries.computeIfAbsent(row.getString("n"), name -> first);
      if (row.getString("period") != null) {
        entries.byPeriod().put(row.getString("period"), CounterTable.counter(row));
      }
    }
    // Where the limit has cut the entries off, nothing is known of those after the last.
    known.entries.replaceAll(
        (name, entries) ->
            entries.byPeriod().size() < MOST_ENTRIES
                ? entries
                : new KnownRows.Entries(
                    entries.after(), entries.byPeriod().lastKey(), entries.byPeriod()));
  }

  /** The limit keeps it a search by key for each counter, whatever the planner expects. */
  private static String counters(String select) {
    return "SELECT c.* FROM unnest(?::text[], ?::text[]) AS k(n, p), LATERAL ("
        + select
        + "name = n AND period = p LIMIT 1) AS c";
  }

  private static ResultSet next(PreparedStatement results) throws SQLException {
    results.getMoreResults();
    return results.getResultSet();
  }

  private static String[] column(List<List<String>> keys, int part) {
    return keys.stream().map(key -> key.get(part)).toArray(String[]::new);
  }
}
