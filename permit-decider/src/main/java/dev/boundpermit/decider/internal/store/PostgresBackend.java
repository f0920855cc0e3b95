package dev.boundpermit.decider.internal.store;

import dev.boundpermit.core.internal.sql.PostgresConnections;
import dev.boundpermit.core.internal.sql.Sql;
import dev.boundpermit.core.internal.sql.SqlOperation;
import dev.boundpermit.core.key.Signer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * The decider's database in PostgreSQL. Writers take one lock in turn, because each ledger row
 * depends on the row before it.
 */
public final class PostgresBackend implements DatabaseBackend {
  /**
   * Begins a transaction with these settings, whatever the pool's defaults are. The timeouts take
   * the lock away from a node that freezes, so that it cannot block the others.
   */
  private static final List<String> BEGIN =
      List.of(
          "BEGIN ISOLATION LEVEL READ COMMITTED",
          "SELECT set_config('lock_timeout', '8s', true),"
              + " set_config('idle_in_transaction_session_timeout', '10s', true), "
              + PostgresConnections.COMMIT_SYNCHRONOUSLY);

  private static final List<String> BEGIN_WRITING =
      Stream.concat(
              BEGIN.stream(),
              Stream.of(
                  "SELECT " + PostgresConnections.USE_INDEXES,
                  "SELECT 1 FROM boundpermit_decider FOR UPDATE"))
          .toList();

  /** A connection that does not answer blocks every write of this node, so its timeout is short. */
  private static final Duration WRITE_TIMEOUT = Duration.ofSeconds(10);

  /** Long enough to migrate or search a large ledger. */
  private static final Duration SLOW_TIMEOUT = Duration.ofSeconds(30);

  private final PostgresConnections connections;

  /** False for a reader that was pointed at a standby on purpose, and has not written. */
  private volatile boolean needsPrimary;

  private volatile boolean closed;

  public PostgresBackend(DataSource source, boolean create) {
    connections = new PostgresConnections(source);
    try {
      needsPrimary = create || !connected(SLOW_TIMEOUT, PostgresBackend::isReadOnly);
      awaitingLock(
          SLOW_TIMEOUT,
          sql -> {
            sql.update(
                String.join(";", BEGIN)
                    + "; SELECT pg_advisory_xact_lock(hashtext('boundpermit'))");
            var unused =
                Migrations.apply(
                    sql,
                    "postgresql",
                    "SELECT 1 FROM pg_class WHERE relname = 'boundpermit_decider' AND pg_table_is_visible(oid)",
                    create);
            return sql.update("COMMIT");
          });
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  @Override
  public boolean readsAhead() {
    return true;
  }

  /**
   * Usual calls take two round trips together: one to lock and read, and one to write and commit.
   */
  @Override
  public void commit(Supplier<ExpectedReads> expected, @Nullable Signer key, Calls calls)
      throws SQLException {
    awaitingLock(
        WRITE_TIMEOUT,
        sql -> {
          SharedTransaction transaction =
              new SharedTransaction(sql, key, (same, writes) -> send(same, writes, List.of()));
          PostgresPrefetch.lockAndRead(sql, BEGIN_WRITING, expected.get(), transaction.known);
          calls.run(transaction);
          send(sql, transaction.pending.take(), List.of("COMMIT"));
          return true;
        });
    needsPrimary = true;
  }

  /**
   * Sends the writes and some further statements at once. Every value goes as text, and is cast.
   */
  private static void send(
      Sql sql, Map<DeferredWrite, List<List<Object>>> writes, List<String> further)
      throws SQLException {
    List<String> statements = new ArrayList<>();
    List<String[]> columns = new ArrayList<>();
    writes.forEach(
        (write, rows) -> {
          statements.add(write.forArrays);
          IntStream.range(0, rows.get(0).size())
              .mapToObj(i -> rows.stream().map(row -> row.get(i).toString()).toArray(String[]::new))
              .forEach(columns::add);
        });
    statements.addAll(further);
    sql.update(String.join(";\n", statements), columns.toArray());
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
   * Runs a transaction that takes a lock. It waits for that in several attempts, each shorter than
   * the connection's timeout.
   */
  private void awaitingLock(Duration timeout, SqlOperation<?> transaction) throws SQLException {
    long start = System.nanoTime();
    while (true) {
      try {
        var unused = connected(timeout, transaction);
        return;
      } catch (SQLException e) {
        if (!PostgresConnections.LOCK_NOT_AVAILABLE.equals(e.getSQLState())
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

  @Override
  public DeciderFailure failure(SQLException e) {
    return DeciderFailure.unavailable(
        "PostgreSQL: " + Objects.toString(e.getMessage(), "").lines().findFirst().orElse(""), e);
  }
}
