package dev.boundpermit.verifier.store;

import dev.boundpermit.core.internal.sql.PostgresConnections;
import dev.boundpermit.core.internal.sql.Sql;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.verifier.internal.store.Batch;
import dev.boundpermit.verifier.store.ReservationTable.Dropped;
import java.sql.Array;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.sql.DataSource;

/** The store in PostgreSQL. Each call sends its whole transaction at once, in one round trip. */
final class PostgresConsumeDatabase implements ConsumeDatabase {
  /**
   * Overrides the pool's defaults. The reservation's second statement needs a new snapshot, and its
   * result must be on disk before it is returned. A wait for a lock times out before the verifier's
   * deadline, which leaves the permit unused.
   */
  private static final String BEGIN =
      """
      BEGIN ISOLATION LEVEL READ COMMITTED;
      %s SELECT set_config('lock_timeout', '%s', true), %s;
      """;

  private static final String BEGIN_ANYWHERE =
      BEGIN.formatted("", "1s", PostgresConnections.COMMIT_SYNCHRONOUSLY);

  /**
   * Other calls wait behind a batch, so one that meets a lock soon leaves its calls to go alone.
   */
  private static final String BEGIN_BATCH =
      BEGIN.formatted(
          "",
          "50ms",
          PostgresConnections.USE_INDEXES + ", " + PostgresConnections.COMMIT_SYNCHRONOUSLY);

  /**
   * A standby would answer a read with stale records, so this includes a write, which a standby
   * refuses.
   */
  private static final String BEGIN_ON_PRIMARY =
      BEGIN.formatted(
          "WITH nothing AS (DELETE FROM boundpermit_reservation WHERE FALSE)",
          "1s",
          PostgresConnections.COMMIT_SYNCHRONOUSLY);

  /**
   * The insert comes first. If it succeeds only because a purge has just removed the same id, the
   * select that follows sees the latest purged expiry, which that purge raised.
   */
  private static final String RESERVE =
      """
      INSERT INTO %s SELECT %s FROM boundpermit_store WHERE %s AND history = boundpermit_history()
        ON CONFLICT (id_hash) DO NOTHING;
      SELECT format_version, purged_through, fingerprint, completion
        FROM boundpermit_store LEFT JOIN boundpermit_reservation ON id_hash = ?"""
          .formatted(
              ReservationTable.COLUMNS, ReservationTable.NEW_ROW, ReservationTable.MAY_GRANT);

  /** A record whose state changed after it was read has a newer result, which is left alone. */
  private static final String DROP_BODIES =
      """
      UPDATE boundpermit_reservation r SET completion = decode(d.hex, 'hex'), body_dropped = TRUE
      FROM unnest(?, ?, ?) AS d(id_hash, state, hex)
      WHERE r.id_hash = d.id_hash AND r.state = d.state AND r.id_hash = ANY (ARRAY(
        SELECT id_hash FROM boundpermit_reservation WHERE id_hash = ANY (?) AND NOT body_dropped
        FOR UPDATE SKIP LOCKED))""";

  private static final String PURGE =
      """
      WITH gone AS (
        DELETE FROM boundpermit_reservation WHERE id_hash = ANY (ARRAY(
          SELECT id_hash FROM boundpermit_reservation
          WHERE %s AND keep_until < ?
            AND (SELECT format_version FROM boundpermit_store) = %s
          ORDER BY keep_until LIMIT ? FOR UPDATE SKIP LOCKED))
        RETURNING expires_at),
      mark AS (
        UPDATE boundpermit_store SET purged_through = greatest(purged_through, (SELECT max(expires_at) FROM gone))
        WHERE EXISTS (SELECT 1 FROM gone))
      SELECT count(*) FROM gone"""
          .formatted(ReservationTable.IS_PURGEABLE, ReservationTable.VERSION);

  private static final String DIVISION_BY_ZERO = "22012";
  private static final String UNDEFINED_TABLE = "42P01";
  private static final String DEADLOCK = "40P01";

  /** More than one, so that a connection that hangs does not stop every payment. */
  private static final int BATCHES_AT_ONCE = 3;

  private static final int RESERVES_PER_PURGE = 64;
  private static final int PURGED_AT_ONCE = 256;
  private static final System.Logger LOG = System.getLogger("dev.boundpermit");

  /** Long enough to index the records of a day when the store is migrated. */
  private static final Duration OPENING_TIMEOUT = Duration.ofMinutes(5);

  private final PostgresConnections connections;
  private final Duration timeout;
  private final String begin;
  private final boolean wasCreated;
  private final PeriodicPurge purges = new PeriodicPurge(RESERVES_PER_PURGE, PURGED_AT_ONCE);
  private volatile boolean closed;

  PostgresConsumeDatabase(DataSource source, Duration timeout, SchemaSetup opening) {
    connections = new PostgresConnections(source);
    this.timeout = timeout;
    begin = opening.forOperator() ? BEGIN_ANYWHERE : BEGIN_ON_PRIMARY;
    try {
      wasCreated = connections.run(timeout, sql -> prepare(sql, opening));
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
    return run(
        BEGIN_ANYWHERE,
        table -> {
          if (Thread.currentThread().isInterrupted()) {
            throw new SQLException("nobody waits for this reservation any more");
          }
          return reserve(table, reservation, keepUntil, conditions);
        });
  }

  @Override
  public boolean complete(String key, Completion completion) {
    return run(BEGIN_ANYWHERE, table -> table.complete(key, completion));
  }

  @Override
  public int batchesAtOnce() {
    return BATCHES_AT_ONCE;
  }

  @Override
  public void send(Supplier<Batch> batch) {
    purges.runIfDue(this);
    try {
      var unused = run(BEGIN_BATCH, table -> send(table, batch.get()));
    } catch (ConsumeStoreException e) {
      if (!(e.getCause() instanceof SQLException cause && mayBeOfOneCall(cause))) {
        throw e;
      }
      batch.get().leaveUnanswered();
    }
    batch.get().reserves().forEach(call -> purges.count(call.reservation.reservedAt()));
  }

  /** Tells whether one call alone can have made the server roll a batch back. */
  private static boolean mayBeOfOneCall(SQLException failure) {
    return PostgresConnections.mayBeOfOneRow(failure)
        || DEADLOCK.equals(failure.getSQLState())
        || PostgresConnections.LOCK_NOT_AVAILABLE.equals(failure.getSQLState());
  }

  /** For one call, its own statements are cheaper, and they also answer a repeat. */
  private static boolean send(ReservationTable table, Batch batch) throws SQLException {
    if (batch.size() > 1) {
      PostgresBatch.send(table.sql(), batch);
      return true;
    }
    for (Batch.Reserve call : batch.reserves()) {
      call.result = reserve(table, call.reservation, call.keepUntil, call.conditions).orElse(null);
    }
    for (Batch.Complete call : batch.completes()) {
      call.result = table.complete(call.key, call.completion);
    }
    return true;
  }

  @Override
  public void probeWrite() {
    String statements =
        String.join(
            ";",
            ReservationTable.INSERT_PROBE,
            ReservationTable.DELETE_PROBE,
            PostgresConnections.REQUIRE_FREE_SPACE);
    var unused = run(BEGIN_ANYWHERE, table -> table.sql().update(statements, ""));
  }

  @Override
  public LossMarks marks(LastGrant last) {
    String select =
        "SELECT *, boundpermit_history() AS history_now, "
            + ReservationTable.HAS_LAST_GRANT
            + " AS has_last FROM boundpermit_store";
    return run(
        table ->
            table
                .sql()
                .query(select, PostgresConsumeDatabase::marksOf, last.expiresAt(), last.key()));
  }

  @Override
  public void markLost(long at, String loss, String history) {
    String update =
        "UPDATE boundpermit_store SET lost_at = greatest(lost_at, ?), loss = ?, history = ?";
    var unused = run(table -> table.sql().update(update, at, loss, history));
  }

  @Override
  public boolean dropBodies(long expiredBefore) {
    return run(
        table -> {
          List<Dropped> due = table.bodiesToDrop(expiredBefore);
          if (due.isEmpty()) {
            return false;
          }
          Array keys = column(table, due, Dropped::key);
          Array states = column(table, due, Dropped::state);
          Array results = column(table, due, Dropped::completionHex);
          return table.sql().update(DROP_BODIES, keys, states, results, keys) > 0;
        });
  }

  @Override
  public int purge(Instant now, int most) {
    return run(
        table ->
            table.sql().first(PURGE, row -> row.getInt(1), now.getEpochSecond(), most).orElse(0));
  }

  @Override
  public <T> T run(TableOperation<T> work) {
    return run(begin, work);
  }

  private <T> T run(String before, TableOperation<T> work) {
    if (closed) {
      throw new ConsumeStoreException("the store is closed");
    }
    try {
      return connections.run(
          timeout, sql -> work.run(new ReservationTable(sql.framed(before, "; COMMIT"))));
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  /**
   * A division by zero aborts the transaction in the server, even if the caller ignores our
   * exception.
   */
  @Override
  public void completeIn(Connection transaction, String key, Completion completion) {
    String sql =
        "WITH done AS ("
            + ReservationTable.COMPLETE
            + " RETURNING 1) SELECT 1 / count(*) FROM done";
    try {
      if (transaction.getAutoCommit()) {
        throw new IllegalArgumentException(
            "the connection is in no transaction: auto-commit is on");
      }
      Sql.on(transaction).update(sql, completion.outcome().code(), completion.encode(), key);
    } catch (SQLException e) {
      throw DIVISION_BY_ZERO.equals(e.getSQLState())
          ? new ConsumeStoreException(
              "the record is no longer open, so this transaction has failed", e)
          : failure(e);
    }
  }

  @Override
  public void close() {
    closed = true;
  }

  private static Optional<ReserveResult> reserve(
      ReservationTable table, Reservation reservation, long keepUntil, Conditions conditions)
      throws SQLException {
    long expiresAt = reservation.expiresAt().getEpochSecond();
    List<Object> values = new ArrayList<>(ReservationTable.values(reservation, keepUntil));
    values.addAll(ReservationTable.conditions(reservation, conditions));
    values.add(reservation.key());
    return table
        .sql()
        .execute(
            RESERVE,
            statement -> {
              boolean inserted = statement.getUpdateCount() == 1;
              statement.getMoreResults();
              ResultSet row = statement.getResultSet();
              ReservationTable.version(row);
              if (expiresAt <= row.getLong("purged_through")) {
                if (inserted) {
                  PostgresBatch.takeBack(table.sql(), reservation.key());
                }
                return Optional.of(new ReserveResult.Purged());
              } else if (row.getString("fingerprint") == null) {
                return Optional.empty();
              }
              return Optional.of(inserted ? new ReserveResult.Granted() : table.existing(row));
            },
            values.toArray());
  }

  private static LossMarks marksOf(ResultSet row) throws SQLException {
    ReservationTable.version(row);
    String history = row.getString("history_now");
    String newLoss = row.getBoolean("has_last") ? "" : WENT_BACK;
    if (!history.equals(row.getString("history"))) {
      newLoss =
          "PostgreSQL was found to have been promoted or restored"
              + (history.contains("started=") ? ", or restarted with fsync off" : "");
    }
    return new LossMarks(
        row.getLong("created_at"), row.getLong("lost_at"), row.getString("loss"), newLoss, history);
  }

  private static Array column(
      ReservationTable table, List<Dropped> rows, Function<Dropped, String> part)
      throws SQLException {
    return table.sql().connection().createArrayOf("text", rows.stream().map(part).toArray());
  }

  /** Returns whether the store was created. */
  private static boolean prepare(Sql sql, SchemaSetup opening) throws SQLException {
    String product = sql.connection().getMetaData().getDatabaseProductName();
    if (!product.equals("PostgreSQL")) {
      throw new SQLException("the data source leads to " + product + " instead");
    }
    sql.update("BEGIN ISOLATION LEVEL READ COMMITTED");
    sql.connection().setNetworkTimeout(Runnable::run, (int) OPENING_TIMEOUT.toMillis());
    // The lock keeps nodes that start together from creating the tables twice.
    sql.update(
        "SELECT pg_advisory_xact_lock(hashtext('boundpermit')), "
            + PostgresConnections.COMMIT_SYNCHRONOUSLY);
    boolean isNew =
        opening.prepare(
            sql,
            "postgresql",
            "SELECT 1 FROM pg_class WHERE relname = 'boundpermit_store' AND pg_table_is_visible(oid)");
    if (!opening.forOperator()
        && sql.query(
            "SELECT 1 FROM boundpermit_store WHERE history LIKE '%timeline=hidden%'",
            ResultSet::next)) {
      LOG.log(
          System.Logger.Level.WARNING,
          "PostgreSQL does not show its timeline, so a failover may go unnoticed. After one that"
              + " can lose commits, run permit store restored.");
    }
    sql.update("COMMIT");
    return isNew;
  }

  private static ConsumeStoreException failure(SQLException e) {
    String message =
        UNDEFINED_TABLE.equals(e.getSQLState())
            ? "the store's tables are not there; a verifier creates them when it starts"
            : Objects.toString(e.getMessage(), "").lines().findFirst().orElse("");
    return new ConsumeStoreException("PostgreSQL: " + Text.printable(message), e);
  }
}
