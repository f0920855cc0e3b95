package dev.boundpermit.core.internal.sql;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.regex.Pattern;
import javax.sql.DataSource;

/**
 * Borrows connections to PostgreSQL from a pool that is someone else's. It assumes nothing of that
 * pool: a connection may pass through PgBouncer, or lead to a server that is no longer the primary.
 */
public final class PostgresConnections {
  /**
   * An expression that makes this transaction's commit wait for the disk and for a synchronous
   * standby, whatever the default. It leaves {@code remote_apply}, which waits for more.
   */
  public static final String COMMIT_SYNCHRONOUSLY =
      """
      CASE WHEN current_setting('synchronous_commit') IN ('off', 'local', 'remote_write')
        THEN set_config('synchronous_commit', 'on', true) END""";

  /**
   * Expressions that make this transaction search by index. A plan that scans a table is cheapest
   * while that is small, and would be kept as it grows. Forbidding it raises a plan's cost so far
   * that the server would compile the plan, so that is turned off too.
   */
  public static final String USE_INDEXES =
      "set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true)";

  /**
   * Statements for a health check's transaction, which fail on a full disk. The rows do not fit in
   * this much memory, so the server writes them to a temporary file. A row that is inserted would
   * not show it, since it can fit in a page that the table already has.
   */
  public static final String REQUIRE_FREE_SPACE =
      "SET LOCAL work_mem = '64kB'; SELECT count(*) FROM generate_series(1, 4000)";

  /** The state with which a standby, or a primary that was made read-only, refuses a write. */
  public static final String READ_ONLY = "25006";

  /** The state of a statement that did not get a lock in time. */
  public static final String LOCK_NOT_AVAILABLE = "55P03";

  /** The classes of error for bad data, a constraint and a limit of size. */
  private static final Pattern OF_ONE_ROW = Pattern.compile("(22|23|54)...");

  private static final int MOST_ATTEMPTS = 32;
  private static final Duration RETRY_FOR = Duration.ofMillis(500);

  private final DataSource source;

  /** Whether each of the driver's connections keeps one server session to itself. */
  private final Map<Object, Boolean> direct = Collections.synchronizedMap(new WeakHashMap<>());

  public PostgresConnections(DataSource source) {
    this.source = source;
  }

  /**
   * Runs work on a connection that is in no transaction and waits no longer than the timeout. If
   * the work fails, any transaction that it began is rolled back.
   *
   * <p>A pool would keep a connection to a read-only server for ever, since it answers. So that
   * connection is closed, and the work is run again on another.
   */
  public <T> T run(Duration timeout, SqlOperation<T> work) throws SQLException {
    long start = System.nanoTime();
    for (int attempt = 1; ; attempt++) {
      try (Connection connection = source.getConnection()) {
        return run(connection, timeout, work);
      } catch (SQLException e) {
        if (!isReadOnly(e)
            || attempt == MOST_ATTEMPTS
            || System.nanoTime() - start > RETRY_FOR.toNanos()) {
          throw e;
        }
      }
    }
  }

  private <T> T run(Connection connection, Duration timeout, SqlOperation<T> work)
      throws SQLException {
    boolean autoCommit = connection.getAutoCommit();
    int networkTimeout = connection.getNetworkTimeout();
    connection.setAutoCommit(true);
    connection.setNetworkTimeout(Runnable::run, (int) timeout.toMillis());
    try {
      return work.run(isDirect(connection) ? Sql.naming(connection) : Sql.on(connection));
    } catch (SQLException | RuntimeException | Error e) {
      if (isReadOnly(e)) {
        // With no rollback first, so that PgBouncer closes its connection to that server too.
        connection.abort(Runnable::run);
      } else {
        Sql.on(connection).rollBack(e);
      }
      throw e;
    } finally {
      try {
        connection.setNetworkTimeout(Runnable::run, networkTimeout);
        connection.setAutoCommit(autoCommit);
      } catch (SQLException closed) {
        // This failure is how the pool learns to discard the connection.
      }
    }
  }

  /** A pooler gives its client a made-up process id, and the server itself gives the real one. */
  private boolean isDirect(Connection connection) throws SQLException {
    Optional<Object> own = PostgresDriver.unwrap(connection);
    if (own.isEmpty()) {
      return false;
    }
    Boolean known = direct.get(own.get());
    if (known == null) {
      known =
          Sql.on(connection)
              .first("SELECT pg_backend_pid()", row -> row.getInt(1))
              .equals(Optional.of(PostgresDriver.backendPid(own.get())));
      direct.put(own.get(), known);
    }
    return known;
  }

  /** Tells whether one row's values can be the cause, so that other rows may succeed without it. */
  public static boolean mayBeOfOneRow(SQLException failure) {
    return OF_ONE_ROW.matcher(Objects.toString(failure.getSQLState(), "")).matches();
  }

  private static boolean isReadOnly(Throwable failure) {
    return failure instanceof SQLException e && READ_ONLY.equals(e.getSQLState());
  }
}
