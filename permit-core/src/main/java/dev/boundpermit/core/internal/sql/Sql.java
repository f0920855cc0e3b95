package dev.boundpermit.core.internal.sql;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs statements on one connection. Values are bound, never spliced. Not thread-safe. */
public final class Sql {
  /** Makes something of a statement's results. */
  public interface Reader<R, T> {
    T read(R results) throws SQLException;
  }

  private final Connection connection;
  private final boolean mayName;
  private final String before;
  private final String after;
  private final @Nullable Map<String, PreparedStatement> kept;

  private Sql(
      Connection connection,
      boolean mayName,
      String before,
      String after,
      @Nullable Map<String, PreparedStatement> kept) {
    this.connection = connection;
    this.mayName = mayName;
    this.before = before;
    this.after = after;
    this.kept = kept;
  }

  /** Leaves nothing in the server's session, so it is safe behind PgBouncer. */
  public static Sql on(Connection connection) {
    return new Sql(connection, false, "", "", null);
  }

  /** Lets the driver keep prepared statements in the server's session, which saves planning. */
  static Sql naming(Connection connection) {
    return new Sql(connection, true, "", "", null);
  }

  /** Compiles each statement once, which SQLite's driver does not. They end with the connection. */
  static Sql keeping(Connection connection) {
    return new Sql(connection, true, "", "", new HashMap<>());
  }

  /** Sends two statements ahead of each one, whose results are skipped, and some behind it. */
  public Sql framed(String twoBefore, String after) {
    return new Sql(connection, mayName, twoBefore, after, null);
  }

  /** Ends a transaction that has failed. If that fails too, it is added to the cause. */
  void rollBack(Throwable cause) {
    try (Statement statement = connection.createStatement()) {
      statement.execute("ROLLBACK");
    } catch (SQLException broken) {
      cause.addSuppressed(broken);
    }
  }

  public Connection connection() {
    return connection;
  }

  /** Returns how many rows were changed. */
  @CanIgnoreReturnValue
  public int update(String sql, @Nullable Object... values) throws SQLException {
    return execute(sql, PreparedStatement::getUpdateCount, values);
  }

  /** Runs one statement with each list of values, in as few round trips as the driver can. */
  public void updateEach(String sql, List<? extends List<?>> rows) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (List<?> values : rows) {
        for (int i = 0; i < values.size(); i++) {
          statement.setObject(i + 1, values.get(i));
        }
        statement.addBatch();
      }
      statement.executeBatch();
    }
  }

  /** Hands over the rows, placed before the first. */
  public <T> T query(String sql, Reader<ResultSet, T> reader, @Nullable Object... values)
      throws SQLException {
    return execute(
        sql,
        statement -> {
          try (ResultSet rows = statement.getResultSet()) {
            return reader.read(rows);
          }
        },
        values);
  }

  public <T> Optional<T> first(String sql, Reader<ResultSet, T> row, @Nullable Object... values)
      throws SQLException {
    return query(
        sql, rows -> rows.next() ? Optional.of(row.read(rows)) : Optional.<T>empty(), values);
  }

  public <T> List<T> list(String sql, Reader<ResultSet, T> row, @Nullable Object... values)
      throws SQLException {
    return query(
        sql,
        rows -> {
          List<T> all = new ArrayList<>();
          while (rows.next()) {
            all.add(row.read(rows));
          }
          return all;
        },
        values);
  }

  /** Hands over the statement, placed at its first result. */
  public <T> T execute(String sql, Reader<PreparedStatement, T> reader, @Nullable Object... values)
      throws SQLException {
    PreparedStatement statement = kept == null ? null : kept.remove(sql);
    if (statement == null) {
      statement = connection.prepareStatement(before + sql + after);
    }
    boolean keep = false;
    try {
      if (!mayName) {
        PostgresDriver.keepUnnamed(statement);
      }
      for (int i = 0; i < values.length; i++) {
        statement.setObject(i + 1, values[i]);
      }
      statement.execute();
      if (!before.isEmpty()) {
        statement.getMoreResults();
        statement.getMoreResults();
      }
      T result = reader.read(statement);
      keep = kept != null && kept.putIfAbsent(sql, statement) == null;
      return result;
    } finally {
      if (!keep) {
        statement.close();
      }
    }
  }
}
