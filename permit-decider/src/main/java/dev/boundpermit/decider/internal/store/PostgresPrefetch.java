package dev.boundpermit.decider.internal.store;

import dev.boundpermit.core.internal.sql.Sql;
import dev.boundpermit.decider.internal.ledger.Counter;
import dev.boundpermit.decider.internal.policy.Ceiling;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Takes the writers' lock in PostgreSQL, and in the same round trip reads what its calls expect.
 */
final class PostgresPrefetch {
  /** A larger row of the ledger is read when its call needs it. */
  private static final int LARGEST_ROW = 16 * 1024;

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
