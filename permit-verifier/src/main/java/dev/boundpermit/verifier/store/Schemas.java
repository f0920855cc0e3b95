package dev.boundpermit.verifier.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;

/** The SQL that makes the tables, which ships beside this class. */
final class Schemas {
  private Schemas() {}

  static void create(Connection connection, String name) throws SQLException {
    try (InputStream in = requireNonNull(Schemas.class.getResourceAsStream(name), name);
        Statement statement = connection.createStatement()) {
      statement.executeUpdate(new String(in.readAllBytes(), UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
