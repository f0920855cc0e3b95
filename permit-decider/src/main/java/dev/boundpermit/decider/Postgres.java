package dev.boundpermit.decider;

import dev.boundpermit.core.internal.sql.Connections;
import dev.boundpermit.core.internal.sql.GroupCommit;
import dev.boundpermit.core.internal.sql.Sql;
import dev.boundpermit.core.internal.sql.Work;
import java.sql.SQLException;
import java.util.Objects;
import javax.sql.DataSource;

/** The decider in PostgreSQL. Writers take turns, since the ledger is one chain. */
final class Postgres implements Database {
  /**
   * Whatever the pool's defaults. A node that freezes in its turn loses it, and holds no other up.
   */
  private static final String BEGIN =
      """
      BEGIN ISOLATION LEVEL READ COMMITTED;
      SET LOCAL lock_timeout = '20s';
      SET LOCAL idle_in_transaction_session_timeout = '10s';
      SELECT CASE WHEN current_setting('synchronous_commit') = 'off' THEN set_config('synchronous_commit', 'on', true) END;
      """;

  private final DataSource source;
  private final GroupCommit writes =
      new GroupCommit(
          work -> commit("SELECT 1 FROM boundpermit_decider FOR UPDATE", work), TIMEOUT);
  private volatile boolean closed;

  Postgres(DataSource source, boolean create) {
    this.source = source;
    try {
      commit(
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
  public <T> T write(Work<T> work) {
    try {
      return writes.run(work);
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  @Override
  public <T> T read(Work<T> work) {
    try {
      return connected(work);
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  @Override
  public void close() {
    closed = true;
  }

  private void commit(String lock, Work<?> work) throws SQLException {
    var unused =
        connected(
            sql -> {
              try {
                sql.update(BEGIN + lock);
                var unusedResult = work.run(sql);
                return sql.update("COMMIT");
              } catch (SQLException | RuntimeException | Error e) {
                Connections.rollBack(sql.connection(), e);
                throw e;
              }
            });
  }

  private <T> T connected(Work<T> work) throws SQLException {
    if (closed) {
      throw new SQLException("the decider is closed");
    }
    return Connections.borrowing(
        source, TIMEOUT.plusSeconds(10), connection -> work.run(Sql.on(connection)));
  }

  private static DeciderException failure(SQLException e) {
    return DeciderException.unavailable(
        "PostgreSQL: " + Objects.toString(e.getMessage(), "").lines().findFirst().orElse(""), e);
  }
}
