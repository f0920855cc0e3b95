package dev.boundpermit.decider.internal.store;

import dev.boundpermit.core.internal.sql.GroupCommit;
import dev.boundpermit.core.internal.sql.PostgresConnections;
import dev.boundpermit.core.internal.sql.Sql;
import dev.boundpermit.core.internal.sql.SqlOperation;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import javax.sql.DataSource;

/**
 * The decider's database in PostgreSQL. Writers take one lock in turn, because each ledger row
 * depends on the row before it.
 */
public final class PostgresBackend implements DatabaseBackend {
  /**
   * Begins a transaction with these settings, whatever the pool's defaults are. The timeouts take
   * the lock away from a node that freezes, so that it cannot block the others.
   */
  private static final String BEGIN =
      """
      BEGIN ISOLATION LEVEL READ COMMITTED;
      SET LOCAL lock_timeout = '8s';
      SET LOCAL idle_in_transaction_session_timeout = '10s';
      SELECT %s;
      """
          .formatted(PostgresConnections.COMMIT_SYNCHRONOUSLY);

  /** A connection that does not answer blocks every write of this node, so its timeout is short. */
  private static final Duration WRITE_TIMEOUT = Duration.ofSeconds(10);

  /** Long enough to migrate or search a large ledger. */
  private static final Duration SLOW_TIMEOUT = Duration.ofSeconds(30);

  private static final String LOCK_NOT_AVAILABLE = "55P03";

  private final PostgresConnections connections;

  /** False for a reader that was pointed at a standby on purpose, and has not written. */
  private volatile boolean needsPrimary;

  private final GroupCommit writes =
      new GroupCommit(
          work -> commit(WRITE_TIMEOUT, "SELECT 1 FROM boundpermit_decider FOR UPDATE", work),
          TIMEOUT);
  private volatile boolean closed;

  public PostgresBackend(DataSource source, boolean create) {
    connections = new PostgresConnections(source);
    try {
      needsPrimary = create || !connected(SLOW_TIMEOUT, PostgresBackend::isReadOnly);
      commit(
          SLOW_TIMEOUT,
          "SELECT pg_advisory_xact_lock(hashtext('boundpermit'))",
          sql ->
              Migrations.apply(
                  sql,
                  "postgresql",
                  "SELECT 1 FROM pg_class WHERE relname = 'boundpermit_decider' AND pg_table_is_visible(oid)",
                  create));
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  @Override
  public <T> T write(SqlOperation<T> work) {
    try {
      T result = writes.run(work);
      needsPrimary = true;
      return result;
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  @Override
  public <T> T read(SqlOperation<T> work) {
    try {
      return connected(
          SLOW_TIMEOUT,
          sql -> {
            // After a failover, a stale standby would keep answering that no permit is revoked.
            if (needsPrimary && isReadOnly(sql)) {
              throw new SQLException(
                  "the server is read-only, as a standby is", PostgresConnections.READ_ONLY);
            }
            return work.run(sql);
          });
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  /** The lock that a write takes is itself a write, which a standby refuses and a commit syncs. */
  @Override
  public void probeWrite(Sql sql) throws SQLException {
    sql.update(PostgresConnections.REQUIRE_FREE_SPACE);
  }

  @Override
  public void close() {
    closed = true;
  }

  /**
   * Takes the lock, runs the work and commits. It waits for the lock in several attempts, each
   * shorter than the connection's timeout.
   */
  private void commit(Duration timeout, String lock, SqlOperation<?> work) throws SQLException {
    long start = System.nanoTime();
    while (true) {
      try {
        var unused =
            connected(
                timeout,
                sql -> {
                  sql.update(BEGIN + lock);
                  var unusedResult = work.run(sql);
                  return sql.update("COMMIT");
                });
        return;
      } catch (SQLException e) {
        if (!LOCK_NOT_AVAILABLE.equals(e.getSQLState())
            || System.nanoTime() - start > TIMEOUT.toNanos()) {
          throw e;
        }
      }
    }
  }

  private <T> T connected(Duration timeout, SqlOperation<T> work) throws SQLException {
    if (closed) {
      throw new SQLException("the decider is closed");
    }
    return connections.run(timeout, work);
  }

  private static boolean isReadOnly(Sql sql) throws SQLException {
    return sql.query(
        "SELECT 1 WHERE current_setting('transaction_read_only') = 'on'", ResultSet::next);
  }

  private static DeciderFailure failure(SQLException e) {
    return DeciderFailure.unavailable(
        "PostgreSQL: " + Objects.toString(e.getMessage(), "").lines().findFirst().orElse(""), e);
  }
}
