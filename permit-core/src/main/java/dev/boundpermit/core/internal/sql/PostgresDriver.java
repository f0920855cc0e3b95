package dev.boundpermit.core.internal.sql;

import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Two methods of pgJDBC that JDBC lacks. They are looked up, since the driver is the user's. */
final class PostgresDriver {
  private static final @Nullable Method BACKEND_PID = find("PGConnection", "getBackendPID");
  private static final @Nullable Method PREPARE_THRESHOLD =
      find("PGStatement", "setPrepareThreshold", int.class);

  private PostgresDriver() {}

  /** Returns the driver's own connection; empty if the driver is another. */
  static Optional<Object> unwrap(Connection connection) throws SQLException {
    return BACKEND_PID != null && connection.isWrapperFor(BACKEND_PID.getDeclaringClass())
        ? Optional.of(connection.unwrap(BACKEND_PID.getDeclaringClass()))
        : Optional.empty();
  }

  /** Returns the process id that the other end gave when the connection was made. */
  static int backendPid(Object unwrapped) throws SQLException {
    try {
      return BACKEND_PID == null ? 0 : (Integer) BACKEND_PID.invoke(unwrapped);
    } catch (ReflectiveOperationException e) {
      throw new SQLException(e);
    }
  }

  /**
   * Keeps the driver from preparing a statement under a name. Behind PgBouncer the next transaction
   * may run in another session, where that name is unknown or stands for other SQL.
   */
  static void keepUnnamed(Statement statement) throws SQLException {
    if (PREPARE_THRESHOLD != null
        && statement.isWrapperFor(PREPARE_THRESHOLD.getDeclaringClass())) {
      try {
        PREPARE_THRESHOLD.invoke(statement.unwrap(PREPARE_THRESHOLD.getDeclaringClass()), 0);
      } catch (ReflectiveOperationException e) {
        throw new SQLException(e);
      }
    }
  }

  private static @Nullable Method find(String type, String name, Class<?>... parameters) {
    try {
      return Class.forName("org.postgresql." + type).getMethod(name, parameters);
    } catch (ClassNotFoundException | NoSuchMethodException otherDriver) {
      return null;
    }
  }
}
