package dev.boundpermit.core.internal.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** The SQL that makes the tables, which ships beside the class that uses them. */
public final class Schemas {
  private Schemas() {}

  /** Runs the script, and closes it. Only a resource's own module can open it. */
  public static void create(Connection connection, @Nullable InputStream script)
      throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.executeUpdate(read(script));
    }
  }

  /** Runs a script for a driver that takes one statement at a time. Each must end its line. */
  public static void createOneByOne(Connection connection, @Nullable InputStream script)
      throws SQLException {
    try (Statement statement = connection.createStatement()) {
      for (String one : read(script).split(";\\R", 0)) {
        statement.executeUpdate(one);
      }
    }
  }

  private static String read(@Nullable InputStream script) {
    try (InputStream in = requireNonNull(script, "the schema is not in the jar")) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
