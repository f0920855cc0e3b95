package dev.boundpermit.core.internal.sql;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import javax.sql.DataSource;

/**
 * Runs transactions in MySQL or MariaDB, on connections from a pool that is someone else's. It
 * relies on none of that pool's defaults, and leaves each connection as it found it.
 */
public final class MySqlConnections {
  /** The state of a failure that says the server is read-only. */
  public static final String READ_ONLY = "25006";

  /**
   * The session's {@code completion_type} could otherwise begin another transaction, or hang up.
   */
  private static final String AND_NOTHING_ELSE = " AND NO CHAIN NO RELEASE";

  /**
   * A wait for a lock ends before the verifier's deadline. A transaction takes several round trips,
   * so {@code wait_timeout} makes the server end one whose client has frozen, and free its locks.
   * Connector/J does not notice if a statement has changed auto-commit, so that is set here too.
   */
  private static final String SET_SESSION =
      """
      SET @boundpermit_row = @@SESSION.innodb_lock_wait_timeout, @boundpermit_table = @@SESSION.lock_wait_timeout,
        @boundpermit_idle = @@SESSION.wait_timeout, @boundpermit_zone = @@SESSION.time_zone,
        SESSION innodb_lock_wait_timeout = 1, SESSION lock_wait_timeout = 1, SESSION time_zone = '+00:00',
        SESSION wait_timeout = %s, SESSION autocommit = %s""";

  private static final String RESTORE_SESSION =
      """
      SET SESSION innodb_lock_wait_timeout = @boundpermit_row, SESSION lock_wait_timeout = @boundpermit_table,
        SESSION wait_timeout = @boundpermit_idle, SESSION time_zone = @boundpermit_zone""";

  private static final int DEADLOCK = 1213;
  private static final int OPTION_PREVENTS_STATEMENT = 1290;
  private static final int MOST_ATTEMPTS = 32;
  private static final Duration RETRY_FOR = Duration.ofMillis(500);

  private final DataSource source;
  private final Duration timeout;

  /**
   * @param timeout how long either end of a connection may be silent
   */
  public MySqlConnections(DataSource source, Duration timeout) {
    this.source = source;
    this.timeout = timeout;
  }

  /**
   * Runs work in a transaction in which each statement sees all that was committed before it. The
   * work runs again after a deadlock, and on another connection if the server is read-only.
   *
   * <p>The driver must know of the transaction, so auto-commit is turned off through it. With
   * several hosts it could otherwise send the commit to another one, where that would succeed.
   */
  public <T> T transaction(SqlOperation<T> work) throws SQLException {
    return attempts(
        false,
        sql -> {
          run(sql.connection(), "SET TRANSACTION ISOLATION LEVEL READ COMMITTED");

          T result = work.run(sql);
          run(sql.connection(), "COMMIT" + AND_NOTHING_ELSE);
          return result;
        });
  }

  /** Runs work whose statements commit one by one, as those that create tables always do. */
  public <T> T session(SqlOperation<T> work) throws SQLException {
    return attempts(true, work);
  }

  private <T> T attempts(boolean commitsEach, SqlOperation<T> work) throws SQLException {
    long start = System.nanoTime();
    for (int attempt = 1; ; attempt++) {
      try (Connection connection = source.getConnection()) {
        return attempt(connection, commitsEach, work);
      } catch (SQLException e) {
        if (!(isReadOnly(e) || e.getErrorCode() == DEADLOCK)
            || attempt == MOST_ATTEMPTS
            || (attempt > 1 && System.nanoTime() - start > RETRY_FOR.toNanos())) {
          throw e;
        }
      }
    }
  }

  public static void rollBack(Connection connection) throws SQLException {
    run(connection, "ROLLBACK" + AND_NOTHING_ELSE);
  }

  /**
   * Makes sure that a caller's transaction commits nothing, which a failed statement does not do in
   * MySQL. A rollback alone would let later writes commit, so a read-only transaction takes its
   * place until the caller ends it. If that cannot be done, the connection is closed.
   */
  public static void failTransaction(Connection transaction, Throwable cause) {
    try {
      rollBack(transaction);
      run(transaction, "START TRANSACTION READ ONLY");
    } catch (SQLException e) {
      cause.addSuppressed(e);
      discard(transaction);
    }
  }

  private <T> T attempt(Connection connection, boolean commitsEach, SqlOperation<T> work)
      throws SQLException {
    int networkTimeout = connection.getNetworkTimeout();
    connection.setNetworkTimeout(Runnable::run, (int) timeout.toMillis());
    boolean autoCommit = connection.getAutoCommit();
    try {
      // This ends a transaction that the pool left open, which would keep its isolation level.
      setAutoCommit(connection, true);
      setAutoCommit(connection, commitsEach);
      run(connection, SET_SESSION.formatted(timeout.toSeconds() + 1, commitsEach ? "ON" : "OFF"));
      return work.run(Sql.on(connection));
    } catch (SQLException | RuntimeException | Error e) {
      // A pool would keep a connection to a read-only server for ever, since it answers.
      if (isReadOnly(e) || !tryRollBack(connection)) {
        discard(connection);
      }
      throw e;
    } finally {
      try {
        run(connection, RESTORE_SESSION);
        setAutoCommit(connection, autoCommit);
        connection.setNetworkTimeout(Runnable::run, networkTimeout);
      } catch (SQLException closed) {
        // This failure is how the pool learns that the connection is of no more use.
        discard(connection);
      }
    }
  }

  /** Connector/J makes a round trip even to set what is set already. */
  private static void setAutoCommit(Connection connection, boolean on) throws SQLException {
    if (connection.getAutoCommit() != on) {
      connection.setAutoCommit(on);
    }
  }

  private static boolean tryRollBack(Connection connection) {
    try {
      rollBack(connection);
      return true;
    } catch (SQLException broken) {
      return false;
    }
  }

  private static void discard(Connection connection) {
    try {
      connection.abort(Runnable::run);
    } catch (SQLException alreadyClosed) {
      // The server rolls back what a closed connection has begun.
    }
  }

  private static void run(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  private static boolean isReadOnly(Throwable failure) {
    return failure instanceof SQLException e
        && (READ_ONLY.equals(e.getSQLState()) || e.getErrorCode() == OPTION_PREVENTS_STATEMENT);
  }
}
