package dev.boundpermit.decider.internal.store;

import dev.boundpermit.core.internal.sql.Sql;
import dev.boundpermit.core.internal.sql.SqlOperation;
import dev.boundpermit.core.internal.sql.SqliteFile;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.core.key.Signer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The decider's database in a SQLite file, which the processes of one machine can share. */
public final class SqliteBackend implements DatabaseBackend {
  private final Path path;
  private final SqliteFile file;

  public SqliteBackend(Path path, boolean create) {
    if (!create && !Files.exists(path)) {
      throw DeciderFailure.notFound(path + ": there is no such database");
    }
    this.path = path;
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
  public boolean readsAhead() {
    return false;
  }

  @Override
  public void commit(Supplier<ExpectedReads> expected, @Nullable Signer key, Calls calls) {
    var unused =
        file.ungroupedTransaction(
            sql -> {
              SharedTransaction transaction = new SharedTransaction(sql, key, SqliteBackend::send);
              calls.run(transaction);
              transaction.flush();
              return true;
            });
  }

  private static void send(Sql sql, Map<DeferredWrite, List<List<Object>>> writes)
      throws SQLException {
    for (Map.Entry<DeferredWrite, List<List<Object>>> write : writes.entrySet()) {
      for (List<Object> values : write.getValue()) {
        sql.update(write.getKey().forOneRow, values.toArray());
      }
    }
  }

  @Override
  public DeciderFailure failure(SQLException cause) {
    return DeciderFailure.unavailable(Text.printable(path + ": " + cause.getMessage()), cause);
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
