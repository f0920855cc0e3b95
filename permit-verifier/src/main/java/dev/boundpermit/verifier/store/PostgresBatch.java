package dev.boundpermit.verifier.store;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.internal.sql.Sql;
import dev.boundpermit.verifier.internal.store.Batch;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Makes a batch's new reservations and its completions in PostgreSQL, with one statement for each
 * kind. Any call that has another answer, such as a repeat, is left to be made alone.
 */
final class PostgresBatch {
  /**
   * The insert passes over a record that it can see, because a conflict would wait for whoever is
   * completing that. The select after it sees the latest purged expiry, even that of a purge which
   * has just removed one of these ids.
   */
  private static final String STATEMENTS =
      """
      INSERT INTO %s
      SELECT n.id_hash, fingerprint, issuer, permit_id, subject, action_type, action_digest, attempt, evidence,
        reserved_at, expires_at, keep_until, state
      FROM boundpermit_store, unnest(?::text[], ?::text[], ?::text[], ?::text[], ?::text[], ?::text[], ?::text[],
        ?::text[], ?::text[], ?::bigint[], ?::bigint[], ?::bigint[], ?::text[],
        ?::bigint[], ?::bigint[], ?::bigint[], ?::bigint[], ?::bigint[], ?::text[])
        AS n(id_hash, fingerprint, issuer, permit_id, subject, action_type, action_digest, attempt, evidence,
          reserved_at, expires_at, keep_until, state, c1, c2, c3, c4, c5, c6)
      WHERE %s AND history = (SELECT boundpermit_history())
        AND (SELECT 1 FROM boundpermit_reservation WHERE id_hash = n.id_hash) IS NULL
      ON CONFLICT (id_hash) DO NOTHING RETURNING id_hash;
      UPDATE boundpermit_reservation r
      SET state = CASE state WHEN 'open' THEN c.outcome ELSE state END, completion = c.result
      FROM unnest(?::text[], ?::text[], ?::bytea[]) AS c(id_hash, outcome, result)
      WHERE r.id_hash = c.id_hash AND r.id_hash = ANY (?::text[]) AND %s AND %s
      RETURNING r.id_hash;
      SELECT format_version, purged_through FROM boundpermit_store"""
          .formatted(
              ReservationTable.COLUMNS,
              ReservationTable.MAY_GRANT
                  .replace("?", "%s")
                  .formatted("c1", "c2", "c3", "c4", "c5", "c6"),
              ReservationTable.IS_OPEN,
              ReservationTable.KNOWN_VERSION);

  /** The values of a new row, and those of its conditions. */
  private static final int RESERVE_COLUMNS = 19;

  private PostgresBatch() {}

  static void send(Sql sql, Batch batch) throws SQLException {
    // Two nodes that take their keys in the same order cannot each wait for the other.
    Map<String, Batch.Reserve> reserves = firstOfEachKey(batch.reserves());
    Map<String, Batch.Complete> completes = firstOfEachKey(batch.completes());
    List<Object> values = new ArrayList<>(columnsOf(reserves.values()));
    String[] keys = completes.keySet().toArray(new String[0]);
    Collections.addAll(
        values,
        keys,
        completes.values().stream()
            .map(call -> call.completion.outcome().code())
            .toArray(String[]::new),
        completes.values().stream().map(call -> call.encoded).toArray(byte[][]::new),
        keys);
    List<String> inserted = new ArrayList<>();
    List<String> completed = new ArrayList<>();
    long purgedThrough =
        sql.execute(
            STATEMENTS,
            statement -> {
              for (List<String> found : List.of(inserted, completed)) {
                for (ResultSet rows = statement.getResultSet(); rows.next(); ) {
                  found.add(rows.getString(1));
                }
                statement.getMoreResults();
              }
              ResultSet store = statement.getResultSet();
              ReservationTable.version(store);
              return store.getLong("purged_through");
            },
            values.toArray());
    completed.forEach(key -> requireNonNull(completes.get(key)).result = true);
    for (String key : inserted) {
      Batch.Reserve call = requireNonNull(reserves.get(key));
      if (call.reservation.expiresAt().getEpochSecond() <= purgedThrough) {
        takeBack(sql, key);
        call.result = new ReserveResult.Purged();
      } else {
        call.result = new ReserveResult.Granted();
      }
    }
  }

  /**
   * Removes a record that could be inserted only because a purge had just removed the same id. If
   * this fails, the insert is committed all the same, so the failure must not look like a rollback.
   */
  static void takeBack(Sql sql, String key) throws SQLException {
    try {
      sql.update(
          "DELETE FROM boundpermit_reservation WHERE id_hash = ? AND completion IS NULL", key);
    } catch (SQLException e) {
      throw new SQLException(e.getMessage(), e);
    }
  }

  private static <C extends Batch.Call<?>> Map<String, C> firstOfEachKey(List<C> calls) {
    Map<String, C> byKey = new TreeMap<>();
    calls.forEach(call -> byKey.putIfAbsent(call.key, call));
    return byKey;
  }

  /** Returns an array of text for each column. The statement casts those that hold numbers. */
  private static List<String[]> columnsOf(Collection<Batch.Reserve> calls) {
    String[][] columns = new String[RESERVE_COLUMNS][calls.size()];
    int row = 0;
    for (Batch.Reserve call : calls) {
      List<Object> values =
          new ArrayList<>(ReservationTable.values(call.reservation, call.keepUntil));
      values.addAll(ReservationTable.conditions(call.reservation, call.conditions));
      for (int column = 0; column < RESERVE_COLUMNS; column++) {
        columns[column][row] = values.get(column).toString();
      }
      row++;
    }
    return List.of(columns);
  }
}
