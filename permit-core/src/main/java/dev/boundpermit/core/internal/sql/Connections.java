package dev.boundpermit.core.internal.sql;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import javax.sql.DataSource;

/** Borrows connections from a pool that is someone else's. */
public final class Connections {
  private Connections() {}

  /**
   * Lends one that is in no transaction and waits no longer than the timeout, and puts its settings
   * back.
   */
  public static <T> T borrowing(DataSource source, Duration timeout, Sql.Reader<Connection, T> work)
      throws SQLException {
    try (Connection connection = source.getConnection()) {
      boolean autoCommit = connection.getAutoCommit();
      int networkTimeout = connection.getNetworkTimeout();
      connection.setAutoCommit(true);
      connection.setNetworkTimeout(Runnable::run, (int) timeout.toMillis());
      try {
        return work.read(connection);
      } finally {
        if (!connection.isClosed()) {
          connection.setNetworkTimeout(Runnable::run, networkTimeout);
          connection.setAutoCommit(autoCommit);
        }
      }
    }
  }

  /** Ends a transaction that has failed. If that fails too, the cause keeps the word of it. */
  public static void rollBack(Connection connection, Throwable cause) {
    try (Statement statement = connection.createStatement()) {
      statement.execute("ROLLBACK");
    } catch (SQLException broken) {
      cause.addSuppressed(broken);
    }
  }
}
