package dev.boundpermit.server.studio.store;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.sql.PostgresConnections;
import dev.boundpermit.core.internal.sql.Schemas;
import dev.boundpermit.core.internal.sql.Sql;
import dev.boundpermit.core.internal.sql.SqlOperation;
import dev.boundpermit.core.internal.sql.SqliteFile;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.UUID;
import javax.sql.DataSource;

/** A SQLite file, or tables of their own in PostgreSQL, which several Studios can share. */
public final class StudioDatabase implements AutoCloseable {
  private static final int FORMAT_VERSION = 1;
  private static final Duration TIMEOUT = Duration.ofSeconds(20);

  private interface Runner {
    <T> T run(SqlOperation<T> work);
  }

  private final Runner reads;
  private final Runner writes;
  private final Runnable closing;

  private StudioDatabase(Runner reads, Runner writes, Runnable closing) {
    this.reads = reads;
    this.writes = writes;
    this.closing = closing;
  }

  public static StudioDatabase sqlite(Path path) {
    SqliteFile file =
        SqliteFile.open(
            path,
            TIMEOUT,
            StoreException::new,
            sql -> setUp(sql, "SELECT name FROM sqlite_master"));
    return new StudioDatabase(file::read, file::transaction, file::close);
  }

  public static StudioDatabase postgres(DataSource source) {
    Postgres server = new Postgres(new PostgresConnections(source));
    var unused =
        server.write(
            sql ->
                setUp(sql, "SELECT relname AS name FROM pg_class WHERE pg_table_is_visible(oid)"));
    return new StudioDatabase(server::read, server::write, () -> {});
  }

  private static boolean setUp(Sql sql, String tables) throws SQLException {
    if (!sql.query(
        "SELECT 1 FROM (" + tables + ") t WHERE name = 'boundpermit_studio'", ResultSet::next)) {
      Schemas.create(sql.connection(), StudioDatabase.class.getResourceAsStream("studio-1.sql"));
      sql.update(
          "INSERT INTO boundpermit_studio VALUES (?, ?, 0, 0, '', '')",
          FORMAT_VERSION,
          UUID.randomUUID().toString());
    }
    int found =
        sql.first("SELECT format_version FROM boundpermit_studio", row -> row.getInt(1)).orElse(0);
    if (found != FORMAT_VERSION) {
      throw new SQLException(
          "it has format version " + found + ", and this release reads " + FORMAT_VERSION);
    }
    return true;
  }

  public <T> T read(SqlOperation<T> work) {
    return reads.run(work);
  }

  /** Runs work in a transaction, with no other writer. */
  @CanIgnoreReturnValue
  public <T> T write(SqlOperation<T> work) {
    return writes.run(work);
  }

  /** Returns the random value that was made with this database. */
  public String salt() {
    return read(
        sql ->
            sql.first("SELECT salt FROM boundpermit_studio", row -> row.getString(1))
                .orElseThrow());
  }

  @Override
  public void close() {
    closing.run();
  }

  private record Postgres(PostgresConnections connections) {
    <T> T read(SqlOperation<T> work) {
      try {
        return connections.run(TIMEOUT, work);
      } catch (SQLException e) {
        throw new StoreException(String.valueOf(e.getMessage()), e);
      }
    }

    <T> T write(SqlOperation<T> work) {
      return read(
          sql -> {
            sql.update(
                "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '10s'; SELECT pg_advisory_xact_lock(hashtext('boundpermit_studio'))");
            T result = work.run(sql);
            sql.update("COMMIT");
            return result;
          });
    }
  }
}
