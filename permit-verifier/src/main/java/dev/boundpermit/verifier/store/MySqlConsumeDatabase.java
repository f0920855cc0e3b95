package dev.boundpermit.verifier.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.sql.MySqlConnections;
import dev.boundpermit.core.internal.sql.Sql;
import dev.boundpermit.core.internal.sql.SqlOperation;
import dev.boundpermit.core.internal.text.Text;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import javax.sql.DataSource;

/**
 * The store in MySQL or MariaDB. The primary key grants a permit once. A reservation locks only its
 * own record, so it never waits for the store's one row, which a purge changes.
 */
final class MySqlConsumeDatabase implements ConsumeDatabase {
  private static final String LOOK =
      """
      SELECT %s, purged_through, fingerprint, completion, (%s AND history = %s) AS may_grant
      FROM boundpermit_store LEFT JOIN boundpermit_reservation FORCE INDEX (PRIMARY) ON id_hash = ?"""
          .formatted(
              MySqlServerState.COLUMNS, ReservationTable.MAY_GRANT, MySqlServerState.HISTORY);

  /** Under MariaDB's EMPTY_STRING_IS_NULL an empty value arrives as null. */
  private static final String INSERT =
      "INSERT INTO "
          + ReservationTable.COLUMNS
          + " VALUES (?, "
          + "coalesce(?, X''), ".repeat(8)
          + "?, ?, ?, ?)";

  /** The size is indexed, so that a batch of bodies can be chosen without reading them. */
  private static final String COMPLETE =
      ReservationTable.COMPLETE_OPEN.formatted(", completion_bytes = ?");

  private static final String MARKS =
      "SELECT s.*, %s AS history_now, %s AS has_last FROM boundpermit_store s"
          .formatted(MySqlServerState.HISTORY, ReservationTable.HAS_LAST_GRANT);

  private static final String NEW_HISTORY =
      "MySQL was found to have been promoted or restored, or its table rebuilt";

  private static final int DUPLICATE_KEY = 1062;
  private static final int NO_SUCH_TABLE = 1146;
  private static final int RESERVES_PER_PURGE = 16;
  private static final int PURGED_AT_ONCE = 32;
  private static final int PROBE_BYTES = 64 * 1024;

  private interface Work<T> {
    T run(Sql sql, MySqlServerState server) throws SQLException;
  }

  /** What the store has for a permit, and whether a new record may be made if that is nothing. */
  private record Look(MySqlServerState server, Optional<ReserveResult> answer, boolean mayGrant) {}

  private final MySqlConnections connections;
  private final boolean forOperator;
  private final boolean wasCreated;
  private final PeriodicPurge purges = new PeriodicPurge(RESERVES_PER_PURGE, PURGED_AT_ONCE);
  private volatile boolean closed;

  MySqlConsumeDatabase(DataSource source, Duration timeout, SchemaSetup opening) {
    connections = new MySqlConnections(source, timeout);
    forOperator = opening.forOperator();
    try {
      try (Connection connection = source.getConnection()) {
        String product = connection.getMetaData().getDatabaseProductName();
        if (!product.matches("MySQL|MariaDB")) {
          throw new SQLException("the data source leads to " + product + " instead");
        }
      }
      wasCreated = connections.session(sql -> MySqlStartUp.run(sql, opening));
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  @Override
  public boolean wasCreated() {
    return wasCreated;
  }

  @Override
  public Optional<ReserveResult> reserve(
      Reservation reservation, long keepUntil, Conditions conditions) {
    purges.count(reservation.reservedAt());
    purges.runIfDue(this);
    return transaction(sql -> reserve(sql, reservation, keepUntil, conditions));
  }

  @Override
  public boolean complete(String key, Completion completion) {
    return onPrimary((sql, server) -> complete(sql, server, key, completion));
  }

  /** Neither statement locks the store's one row, which would be held until the caller commits. */
  @Override
  public void completeIn(Connection transaction, String key, Completion completion) {
    try {
      if (transaction.getAutoCommit()) {
        throw new IllegalArgumentException(
            "the connection is in no transaction: auto-commit is on");
      }
    } catch (SQLException e) {
      throw failure(e);
    }
    try {
      Sql sql = Sql.on(transaction);
      MySqlServerState server = MySqlServerState.readWithoutLocking(sql);
      server.requirePrimary();
      if (!complete(sql, server, key, completion)) {
        throw new ConsumeStoreException(
            "the record is no longer open, so this transaction has failed");
      }
    } catch (SQLException e) {
      MySqlConnections.failTransaction(transaction, e);
      throw failure(e);
    } catch (RuntimeException | Error e) {
      MySqlConnections.failTransaction(transaction, e);
      throw e;
    }
  }

  /**
   * A row of the usual size can fit in a page that the table already has, so a large one comes
   * first. It is rolled back, which keeps it out of the binary log.
   */
  @Override
  public void probeWrite() {
    String key = "probe " + UUID.randomUUID();
    String insert =
        "INSERT INTO "
            + ReservationTable.COLUMNS
            + " VALUES (?, 0, 0, 0, 0, 0, 0, 0, repeat('0', ?), 0, 0, 0, 'open')";
    var unused =
        onPrimary(
            (sql, server) -> {
              server.requireDurable();
              sql.update("SAVEPOINT boundpermit_probe");
              sql.update(insert, key, PROBE_BYTES);
              sql.update("ROLLBACK TO SAVEPOINT boundpermit_probe");
              sql.update(insert, key, 1);
              return sql.update("DELETE FROM boundpermit_reservation WHERE id_hash = ?", key);
            });
  }

  /** The checks come first, so that no loss is marked, and so no history accepted, without them. */
  @Override
  public LossMarks marks(LastGrant last) {
    return onPrimary(
        (sql, server) -> {
          MySqlServerState.requireSupported(sql, false);
          MySqlServerState.requireInnoDb(sql);
          return sql.query(MARKS, MySqlConsumeDatabase::marksOf, last.expiresAt(), last.key());
        });
  }

  @Override
  public void markLost(long at, String loss, String history) {
    String update =
        "UPDATE boundpermit_store SET lost_at = greatest(lost_at, ?), loss = ?, history = ? WHERE format_version > 0";
    var unused = onPrimary((sql, server) -> sql.update(update, at, loss, history));
  }

  @Override
  public boolean dropBodies(long expiredBefore) {
    return onPrimary((sql, server) -> MySqlBatches.dropBodies(sql, expiredBefore));
  }

  @Override
  public int purge(Instant now, int most) {
    return onPrimary((sql, server) -> MySqlBatches.purge(sql, now, most));
  }

  @Override
  public boolean resolve(String key, Completion completion, long keepUntil) {
    return onPrimary(
        (sql, server) -> {
          boolean resolved =
              new ReservationTable(sql, true).resolve(key, fitted(completion, server), keepUntil);
          sql.update(
              "UPDATE boundpermit_reservation SET completion_bytes = length(completion) WHERE id_hash = ?",
              key);
          return resolved;
        });
  }

  @Override
  public List<StoredReservation> unsettled(String afterKey, int most) {
    return run(table -> MySqlBatches.unsettled(table, afterKey, most));
  }

  /** An operator may read a replica. */
  @Override
  public <T> T run(TableOperation<T> work) {
    return transaction(
        sql -> {
          MySqlServerState server = MySqlServerState.read(sql);
          if (!forOperator) {
            server.requirePrimary();
          }
          return work.run(new ReservationTable(sql, true));
        });
  }

  @Override
  public void close() {
    closed = true;
  }

  private <T> T onPrimary(Work<T> work) {
    return transaction(
        sql -> {
          MySqlServerState server = MySqlServerState.read(sql);
          server.requirePrimary();
          return work.run(sql, server);
        });
  }

  private <T> T transaction(SqlOperation<T> work) {
    if (closed) {
      throw new ConsumeStoreException("the store is closed");
    }
    try {
      return connections.transaction(work);
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  /** It looks first, so that a repeat takes no lock and waits for none. */
  private static Optional<ReserveResult> reserve(
      Sql sql, Reservation reservation, long keepUntil, Conditions conditions) throws SQLException {
    Look look = look(sql, reservation, conditions);
    if (look.answer().isPresent() || !look.mayGrant()) {
      return look.answer();
    }
    look.server().requireDurable();
    if (!insert(sql, reservation, keepUntil)) {
      return look(sql, reservation, conditions).answer();
    }
    // If the insert succeeded only because the same id was made and purged since the look, this
    // sees the latest purged expiry, which that purge raised.
    if (!sql.query(
        "SELECT 1 FROM boundpermit_store WHERE " + ReservationTable.MAY_GRANT,
        ResultSet::next,
        ReservationTable.conditions(reservation, conditions).toArray())) {
      MySqlConnections.rollBack(sql.connection());
      return Optional.empty();
    } else if (Thread.currentThread().isInterrupted()) {
      throw new SQLException("nobody waits for this reservation any more");
    }
    return Optional.of(new ReserveResult.Granted());
  }

  private static Look look(Sql sql, Reservation reservation, Conditions conditions)
      throws SQLException {
    List<Object> values = new ArrayList<>(ReservationTable.conditions(reservation, conditions));
    values.add(reservation.key());
    return sql.query(
        LOOK,
        row -> {
          MySqlServerState server = MySqlServerState.of(row);
          server.requirePrimary();
          Optional<ReserveResult> answer = Optional.empty();
          if (reservation.expiresAt().getEpochSecond() <= row.getLong("purged_through")) {
            answer = Optional.of(new ReserveResult.Purged());
          } else if (row.getBytes("fingerprint") != null) {
            answer = Optional.of(new ReservationTable(sql, true).existing(row));
          }
          return new Look(server, answer, row.getBoolean("may_grant"));
        },
        values.toArray());
  }

  /**
   * Returns false if the key is taken. INSERT IGNORE would hide other errors too, and the count of
   * ON DUPLICATE KEY UPDATE depends on a setting of the driver. Text goes as bytes, which the
   * connection's character set leaves alone.
   */
  private static boolean insert(Sql sql, Reservation reservation, long keepUntil)
      throws SQLException {
    try {
      sql.update(
          INSERT,
          ReservationTable.values(reservation, keepUntil).stream()
              .map(value -> value instanceof String text ? text.getBytes(UTF_8) : value)
              .toArray());
      return true;
    } catch (SQLException e) {
      if (e.getErrorCode() != DUPLICATE_KEY) {
        throw e;
      }
      return false;
    }
  }

  private static boolean complete(
      Sql sql, MySqlServerState server, String key, Completion completion) throws SQLException {
    byte[] encoded = fitted(completion, server).encode();
    return sql.update(COMPLETE, completion.outcome().code(), encoded, encoded.length, key) == 1;
  }

  /**
   * The server hangs up on a statement above max_allowed_packet. The action has already run, so its
   * outcome is stored without the body, as for any response that is too large to keep.
   */
  private static Completion fitted(Completion completion, MySqlServerState server) {
    return completion.encode().length <= server.maxValueBytes()
        ? completion
        : completion.withoutBody();
  }

  private static LossMarks marksOf(ResultSet row) throws SQLException {
    ReservationTable.version(row);
    String history = row.getString("history_now");
    String newLoss =
        !row.getBoolean("has_last")
            ? WENT_BACK
            : history.equals(row.getString("history")) ? "" : NEW_HISTORY;
    return new LossMarks(
        row.getLong("created_at"),
        row.getLong("lost_at"),
        Objects.toString(row.getString("loss"), ""),
        newLoss,
        history);
  }

  private static ConsumeStoreException failure(SQLException e) {
    String message =
        e.getErrorCode() == NO_SUCH_TABLE
            ? "the store's tables are not there; a verifier creates them when it starts"
            : Objects.toString(e.getMessage(), "").lines().findFirst().orElse("");
    return new ConsumeStoreException("MySQL: " + Text.printable(message), e);
  }
}
