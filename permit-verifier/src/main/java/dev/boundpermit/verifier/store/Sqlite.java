package dev.boundpermit.verifier.store;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.sql.Schemas;
import dev.boundpermit.core.internal.sql.SqliteFile;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;

/** The store in SQLite, where one writer at a time makes any transaction atomic. */
final class Sqlite implements Database {
  /** More than the one record that a reservation adds, so that a backlog shrinks. */
  private static final int PURGED_PER_RESERVE = 8;

  private final SqliteFile file;

  Sqlite(Path path, Duration timeout, boolean createTables) {
    file =
        SqliteFile.open(
            path,
            timeout,
            ConsumeStoreException::new,
            connection -> {
              if (createTables && !hasTables(connection)) {
                Schemas.create(connection, Database.class.getResourceAsStream("sqlite-1.sql"));
              }
              return purgedThrough(new ReservationTable(connection, "", ""));
            });
  }

  @Override
  public ReserveResult reserve(Reservation reservation, long keepUntil) {
    return run(
        table -> {
          purge(table, reservation.reservedAt(), PURGED_PER_RESERVE);
          if (reservation.expiresAt().getEpochSecond() <= purgedThrough(table)) {
            return new ReserveResult.Purged();
          }
          try (PreparedStatement select =
                  table.execute(
                      "SELECT fingerprint, completion FROM boundpermit_reservation WHERE id_hash = ?",
                      reservation.key());
              ResultSet row = select.getResultSet()) {
            if (row.next()) {
              return ReservationTable.existing(row);
            }
          }
          table.update(
              "INSERT INTO "
                  + ReservationTable.COLUMNS
                  + " VALUES ("
                  + ReservationTable.NEW_ROW
                  + ')',
              ReservationTable.values(reservation, keepUntil).toArray());
          return new ReserveResult.Granted();
        });
  }

  @Override
  public int purge(Instant now, int most) {
    return run(table -> purge(table, now, most));
  }

  @Override
  public <T> T run(Work<T> work) {
    return file.transaction(
        connection -> {
          ReservationTable table = new ReservationTable(connection, "", "");
          purgedThrough(table);
          return work.run(table);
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

  private static boolean hasTables(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet tables =
            statement.executeQuery(
                "SELECT 1 FROM sqlite_master WHERE name = 'boundpermit_store'")) {
      return tables.next();
    }
  }

  /** Also fails if the store is of another version. */
  @CanIgnoreReturnValue
  private static long purgedThrough(ReservationTable table) throws SQLException {
    try (PreparedStatement select = table.execute("SELECT * FROM boundpermit_store");
        ResultSet row = select.getResultSet()) {
      ReservationTable.requireVersion(row);
      return row.getLong("purged_through");
    }
  }

  @CanIgnoreReturnValue
  private static int purge(ReservationTable table, Instant now, int most) throws SQLException {
    String sql =
        """
        DELETE FROM boundpermit_reservation WHERE rowid IN (
          SELECT rowid FROM boundpermit_reservation
          WHERE state IN ('effected', 'nothing-done') AND keep_until < ? LIMIT ?)
        RETURNING expires_at""";
    int removed = 0;
    long latest = Long.MIN_VALUE;
    try (PreparedStatement delete = table.execute(sql, now.getEpochSecond(), most);
        ResultSet rows = delete.getResultSet()) {
      while (rows.next()) {
        latest = Math.max(latest, rows.getLong(1));
        removed++;
      }
    }
    if (removed > 0) {
      table.update("UPDATE boundpermit_store SET purged_through = max(purged_through, ?)", latest);
    }
    return removed;
  }
}
