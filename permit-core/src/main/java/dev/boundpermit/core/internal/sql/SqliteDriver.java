package dev.boundpermit.core.internal.sql;

import dev.boundpermit.core.internal.io.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Properties;

/** Connects to a SQLite file, which it creates as a private one if it is missing. */
final class SqliteDriver {
  /** Names the folder into which the driver unpacks its native library. */
  private static final String UNPACK_FOLDER = "org.sqlite.tmpdir";

  private SqliteDriver() {}

  /**
   * Synchronized, because closing a file that was just created would drop the locks of a thread
   * that has already connected to it.
   */
  static synchronized Connection connect(Path file) throws SQLException, IOException {
    try {
      // DriverManager does not find by itself a driver that lies inside a web application.
      Class.forName("org.sqlite.JDBC");
    } catch (ClassNotFoundException e) {
      throw new SQLException("a SQLite file needs the dependency org.xerial:sqlite-jdbc", e);
    }
    if (!Files.isDirectory(DurableFiles.folderOf(file))) {
      throw new IOException("its folder does not exist");
    }
    // SQLite gives the journals the mode of this file.
    DurableFiles.createPrivate(file);
    // A container with a read-only root can write only where its database is.
    if (System.getProperty(UNPACK_FOLDER) == null
        && !Files.isWritable(Path.of(System.getProperty("java.io.tmpdir")))) {
      System.setProperty(UNPACK_FOLDER, DurableFiles.folderOf(file).toString());
    }
    Properties settings = new Properties();
    // Or else the driver follows each insert with a query.
    settings.setProperty("jdbc.get_generated_keys", "false");
    try {
      // As a URI, so that a file called :memory:, or one with a question mark, is a file.
      return DriverManager.getConnection("jdbc:sqlite:" + file.toUri().toASCIIString(), settings);
    } catch (SQLException e) {
      if (!"Error opening connection".equals(e.getMessage())) {
        throw e;
      }
      throw new SQLException(
          "SQLite's driver could not load its native library from "
              + System.getProperty(UNPACK_FOLDER, System.getProperty("java.io.tmpdir"))
              + "; set the Java property "
              + UNPACK_FOLDER
              + " to a folder that is writable and not mounted noexec",
          e);
    }
  }
}
