package dev.boundpermit.verifier.store;

import dev.boundpermit.core.internal.sql.Sql;
import dev.boundpermit.verifier.internal.store.DurableStore;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The statements that work on many records in MySQL or MariaDB. Each finds its records without a
 * lock, and then takes by primary key only those that nobody holds. A scan that locks would also
 * lock its neighbours, and could deadlock with the application's own transaction. A small or
 * lopsided table tempts the optimizer to scan, so the indexes are forced, and each record is
 * changed by a statement of its own.
 */
final class MySqlBatches {
  private static final String BY_KEY = "boundpermit_reservation FORCE INDEX (PRIMARY)";
  private static final String BY_STATE =
      "boundpermit_reservation FORCE INDEX (boundpermit_by_state)";
  private static final String IS_DUE = ReservationTable.IS_PURGEABLE + " AND keep_until < ?";

  private MySqlBatches() {}

  static List<StoredReservation> unsettled(ReservationTable table, String afterKey, int most)
      throws SQLException {
    List<String> keys =
        table
            .sql()
            .list(
                "SELECT id_hash FROM "
                    + BY_STATE
                    + " WHERE state IN ('open', 'effect-unknown') AND id_hash > coalesce(?, X'') ORDER BY id_hash LIMIT ?",
                row -> row.getString(1),
                afterKey,
                most);
    return keys.isEmpty() ? List.of() : table.select(isOneOf(keys), keys.toArray());
  }

  /** Removes at most this many records that are due, and returns how many it removed. */
  static int purge(Sql sql, Instant now, int most) throws SQLException {
    List<String> candidates =
        sql.list(
            "SELECT id_hash FROM " + BY_STATE + " WHERE " + IS_DUE + " LIMIT ?",
            row -> row.getString(1),
            now.getEpochSecond(),
            most);
    Map<String, Long> expiries =
        lock(sql, candidates, "expires_at", row -> row.getLong(2), IS_DUE, now.getEpochSecond());
    if (!expiries.isEmpty()) {
      sql.updateEach(
          "DELETE FROM boundpermit_reservation WHERE id_hash = ?",
          expiries.keySet().stream().map(List::of).toList());
      // Without its key in the condition, sql_safe_updates would refuse this.
      sql.update(
          "UPDATE boundpermit_store SET purged_through = greatest(purged_through, ?) WHERE format_version > 0",
          Collections.max(expiries.values()));
    }
    return expiries.size();
  }

  /** Drops one batch of bodies, and tells whether there were any. */
  static boolean dropBodies(Sql sql, long expiredBefore) throws SQLException {
    List<String> candidates = new ArrayList<>();
    long bytes = 0;
    for (Map.Entry<String, Long> due :
        sql.list(
            """
            SELECT id_hash, completion_bytes FROM boundpermit_reservation FORCE INDEX (boundpermit_with_body)
            WHERE body_dropped = FALSE AND expires_at < ? AND completion_bytes IS NOT NULL LIMIT ?""",
            row -> Map.entry(row.getString(1), row.getLong(2)),
            expiredBefore,
            ConsumeDatabase.BODIES_AT_ONCE)) {
      bytes += due.getValue();
      if (bytes <= ConsumeDatabase.BODY_BYTES_AT_ONCE || candidates.isEmpty()) {
        candidates.add(due.getKey());
      }
    }
    Map<String, byte[]> results =
        lock(
            sql,
            candidates,
            "completion",
            row -> DurableStore.withoutBody(row.getBytes(2)),
            "completion IS NOT NULL AND NOT body_dropped AND expires_at < ?",
            expiredBefore);
    if (results.isEmpty()) {
      return false;
    }
    sql.updateEach(
        "UPDATE boundpermit_reservation SET body_dropped = TRUE, completion = ? WHERE id_hash = ?",
        results.entrySet().stream()
            .map(result -> List.<Object>of(result.getValue(), result.getKey()))
            .toList());
    return true;
  }

  /**
   * Locks the candidates that are free and still meet the condition, and reads a column of each.
   */
  private static <T> Map<String, T> lock(
      Sql sql,
      List<String> candidates,
      String column,
      Sql.Reader<ResultSet, T> reader,
      String condition,
      long time)
      throws SQLException {
    Map<String, T> locked = new LinkedHashMap<>();
    if (!candidates.isEmpty()) {
      sql.list(
              "SELECT id_hash, %s FROM %s WHERE %s AND %s FOR UPDATE SKIP LOCKED"
                  .formatted(column, BY_KEY, isOneOf(candidates), condition),
              row -> Map.entry(row.getString(1), reader.read(row)),
              Stream.concat(candidates.stream(), Stream.of(time)).toArray())
          .forEach(entry -> locked.put(entry.getKey(), entry.getValue()));
    }
    return locked;
  }

  private static String isOneOf(Collection<String> keys) {
    return "id_hash IN (?" + ", ?".repeat(keys.size() - 1) + ')';
  }
}
