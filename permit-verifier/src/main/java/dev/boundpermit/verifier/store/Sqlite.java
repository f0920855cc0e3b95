package dev.boundpermit.verifier.store;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.sql.Schemas;
import dev.boundpermit.core.internal.sql.Sql;
import dev.boundpermit.core.internal.sql.SqliteFile;
import dev.boundpermit.core.internal.sql.Work;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;

/** The store in SQLite, where one writer at a time makes any transaction atomic. */
final class Sqlite implements Database {
  /** More than the one record that a reservation adds, so that a backlog shrinks. */
  private static final int PURGED_PER_RESERVE = 8;

  private static final String DUE =
      "FROM boundpermit_reservation WHERE state IN ('effected', 'nothing-done') AND keep_until < ?";

  /** Whether a reserve needs only to insert, as most do. */
  private static final String IS_PLAIN =
      """
      SELECT 1 FROM boundpermit_store WHERE format_version = %s AND purged_through < ?
        AND NOT EXISTS (SELECT 1 %s)"""
          .formatted(ReservationTable.VERSION, DUE);

  private static final String INSERT =
      "INSERT INTO "
          + ReservationTable.COLUMNS
          + " VALUES ("
          + ReservationTable.NEW_ROW
          + ") ON CONFLICT (id_hash) DO NOTHING";

  private final SqliteFile file;

  Sqlite(Path path, Duration timeout, boolean createTables) {
    file =
        SqliteFile.open(
            path,
            timeout,
            ConsumeStoreException::new,
            sql -> {
              if (createTables
                  && !sql.query(
                      "SELECT 1 FROM sqlite_master WHERE name = 'boundpermit_store'",
                      ResultSet::next)) {
                Schemas.create(
                    sql.connection(), Database.class.getResourceAsStream("sqlite-1.sql"));
              }
              return purgedThrough(sql);
            });
  }

  @Override
  public ReserveResult reserve(Reservation reservation, long keepUntil) {
    Object[] values = ReservationTable.values(reservation, keepUntil).toArray();
    long expiresAt = reservation.expiresAt().getEpochSecond();
    // A reservation that nobody waits for would use its permit up for nothing.
    return file.transactionUnlessInterrupted(
        sql -> {
          if (!sql.query(
              IS_PLAIN, ResultSet::next, expiresAt, reservation.reservedAt().getEpochSecond())) {
            purge(sql, reservation.reservedAt(), PURGED_PER_RESERVE);
            if (expiresAt <= purgedThrough(sql)) {
              return new ReserveResult.Purged();
            }
          }
          return sql.update(INSERT, values) == 1
              ? new ReserveResult.Granted()
              : sql.first(
                      "SELECT fingerprint, completion FROM boundpermit_reservation WHERE id_hash = ?",
                      ReservationTable::existing,
                      reservation.key())
                  .orElseThrow();
        });
  }

  @Override
  public boolean complete(String key, Completion completion) {
    byte[] encoded = completion.encode();
    return file.transaction(
        sql -> {
          boolean done =
              sql.update(ReservationTable.COMPLETE, completion.outcome().code(), encoded, key) == 1;
          if (!done) {
            purgedThrough(sql);
          }
          return done;
        });
  }

  @Override
  public int purge(Instant now, int most) {
    return run(table -> purge(table.sql(), now, most));
  }

  @Override
  public <T> T run(Work<T> work) {
    return file.transaction(
        sql -> {
          purgedThrough(sql);
          return work.run(new ReservationTable(sql));
        });
  }

  @Override
  public void completeIn(Connection transaction, String key, Completion completion) {
    throw new UnsupportedOperationException("only a store in PostgreSQL can join your transaction");
  }

  @Override
  public void close() {
    file.close();
  }

  /** Also fails if the store is of another version. */
  @CanIgnoreReturnValue
  private static long purgedThrough(Sql sql) throws SQLException {
    return sql.query(
        "SELECT * FROM boundpermit_store",
        row -> {
          ReservationTable.requireVersion(row);
          return row.getLong("purged_through");
        });
  }

  @CanIgnoreReturnValue
  private static int purge(Sql sql, Instant now, int most) throws SQLException {
    List<Long> expiries =
        sql.list(
            "DELETE FROM boundpermit_reservation WHERE rowid IN (SELECT rowid "
                + DUE
                + " LIMIT ?) RETURNING expires_at",
            row -> row.getLong(1),
            now.getEpochSecond(),
            most);
    if (!expiries.isEmpty()) {
      sql.update(
          "UPDATE boundpermit_store SET purged_through = max(purged_through, ?)",
          Collections.max(expiries));
    }
    return expiries.size();
  }
}
