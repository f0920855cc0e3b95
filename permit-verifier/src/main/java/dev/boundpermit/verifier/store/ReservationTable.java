package dev.boundpermit.verifier.store;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** The stored format, and the statements on it. The caller holds the write transaction. */
final class ReservationTable {
  private static final int VERSION = 1;
  private static final List<String> SCHEMA =
      List.of(
          """
          CREATE TABLE boundpermit_store (
            format_version INTEGER NOT NULL,
            purged_through INTEGER NOT NULL)""",
          """
          CREATE TABLE boundpermit_reservation (
            id_hash       TEXT NOT NULL PRIMARY KEY,
            fingerprint   TEXT NOT NULL,
            issuer        TEXT NOT NULL,
            permit_id     TEXT NOT NULL,
            subject       TEXT NOT NULL,
            action_type   TEXT NOT NULL,
            action_digest TEXT NOT NULL,
            reserved_at   INTEGER NOT NULL,
            expires_at    INTEGER NOT NULL,
            keep_until    INTEGER NOT NULL,
            state         TEXT NOT NULL,
            completion    BLOB)""",
          """
          CREATE INDEX boundpermit_settled ON boundpermit_reservation (keep_until)
            WHERE state IN ('effected', 'nothing-done')""",
          "INSERT INTO boundpermit_store VALUES (" + VERSION + ", " + Long.MIN_VALUE + ")");

  private final Connection connection;
  private long purgedThrough;

  private ReservationTable(Connection connection, long purgedThrough) {
    this.connection = connection;
    this.purgedThrough = purgedThrough;
  }

  static ReservationTable createIfAbsent(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      boolean present;
      try (ResultSet tables =
          statement.executeQuery("SELECT 1 FROM sqlite_master WHERE name = 'boundpermit_store'")) {
        present = tables.next();
      }
      if (!present) {
        for (String sql : SCHEMA) {
          statement.execute(sql);
        }
      }
    }
    return in(connection);
  }

  /**
   * Reads the version in every transaction, since a later release may migrate the file under us.
   */
  static ReservationTable in(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery("SELECT * FROM boundpermit_store")) {
      if (!row.next()) {
        throw new SQLException("the store is damaged: boundpermit_store has no row");
      }
      long version = row.getLong("format_version");
      if (version != VERSION) {
        throw new SQLException(
            "the store has format version " + version + ", and this release reads " + VERSION);
      }
      return new ReservationTable(connection, row.getLong("purged_through"));
    }
  }

  ReserveResult reserve(Reservation reservation, Duration retention) throws SQLException {
    long expiresAt = reservation.expiresAt().getEpochSecond();
    if (expiresAt <= purgedThrough) {
      return new ReserveResult.Purged();
    }
    try (PreparedStatement select =
            prepare(
                "SELECT fingerprint, completion FROM boundpermit_reservation WHERE id_hash = ?",
                reservation.key());
        ResultSet row = select.executeQuery()) {
      if (row.next()) {
        byte[] completion = row.getBytes("completion");
        String fingerprint = row.getString("fingerprint");
        return completion == null
            ? new ReserveResult.Open(fingerprint)
            : new ReserveResult.Completed(fingerprint, Completion.decode(completion));
      }
    }
    long reservedAt = reservation.reservedAt().getEpochSecond();
    update(
        "INSERT INTO boundpermit_reservation VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 'open', NULL)",
        reservation.key(),
        reservation.fingerprint(),
        reservation.issuer(),
        reservation.permitId(),
        reservation.subject(),
        reservation.actionType(),
        reservation.actionDigest(),
        reservedAt,
        expiresAt,
        Math.max(reservation.keepUntil().getEpochSecond(), reservedAt + retention.toSeconds()));
    return new ReserveResult.Granted();
  }

  boolean complete(String key, Completion completion) throws SQLException {
    String sql =
        "UPDATE boundpermit_reservation SET state = ?, completion = ? WHERE id_hash = ? AND state = 'open'";
    return update(sql, completion.outcome().code(), completion.encode(), key) == 1;
  }

  @CanIgnoreReturnValue
  int purge(Instant now, int most) throws SQLException {
    String sql =
        """
        DELETE FROM boundpermit_reservation WHERE rowid IN (
          SELECT rowid FROM boundpermit_reservation
          WHERE state IN ('effected', 'nothing-done') AND keep_until < ? LIMIT ?)
        RETURNING expires_at""";
    int removed = 0;
    try (PreparedStatement delete = prepare(sql, now.getEpochSecond(), most);
        ResultSet rows = delete.executeQuery()) {
      while (rows.next()) {
        purgedThrough = Math.max(purgedThrough, rows.getLong(1));
        removed++;
      }
    }
    if (removed > 0) {
      update("UPDATE boundpermit_store SET purged_through = ?", purgedThrough);
    }
    return removed;
  }

  @CanIgnoreReturnValue
  private int update(String sql, Object... values) throws SQLException {
    try (PreparedStatement statement = prepare(sql, values)) {
      return statement.executeUpdate();
    }
  }

  private PreparedStatement prepare(String sql, Object... values) throws SQLException {
    PreparedStatement statement = connection.prepareStatement(sql);
    for (int i = 0; i < values.length; i++) {
      statement.setObject(i + 1, values[i]);
    }
    return statement;
  }
}
