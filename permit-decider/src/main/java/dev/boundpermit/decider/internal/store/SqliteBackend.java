package dev.boundpermit.decider.internal.store;

import dev.boundpermit.core.internal.sql.Sql;
import dev.boundpermit.core.internal.sql.SqlOperation;
import dev.boundpermit.core.internal.sql.SqliteFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;

/** The decider's database in a SQLite file, which the processes of one machine can share. */
public final class SqliteBackend implements DatabaseBackend {
  private final SqliteFile file;

  public SqliteBackend(Path path, boolean create) {
    if (!create && !Files.exists(path)) {
      throw DeciderFailure.notFound(path + ": there is no such database");
    }
    file =
        SqliteFile.open(
            path,
            TIMEOUT,
            DeciderFailure::unavailable,
            sql ->
                Migrations.apply(
                    sql,
                    "sqlite",
                    "SELECT 1 FROM sqlite_master WHERE name = 'boundpermit_decider'",
                    create));
  }

  @Override
  public <T> T write(SqlOperation<T> work) {
    return file.transaction(work);
  }

  @Override
  public <T> T read(SqlOperation<T> work) {
    return file.read(work);
  }

  @Override
  public void probeWrite(Sql sql) throws SQLException {
    // A decision changes more tables than a reservation does.
    RequestTable.addAndRemove(sql, 2 * SqliteFile.PROBE_BYTES);
  }

  @Override
  public void close() {
    file.close();
  }
}
