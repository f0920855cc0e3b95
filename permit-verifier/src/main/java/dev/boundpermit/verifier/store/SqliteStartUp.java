package dev.boundpermit.verifier.store;

import dev.boundpermit.core.internal.sql.Sql;
import dev.boundpermit.verifier.internal.store.DurableRecords.LastGrant;
import dev.boundpermit.verifier.internal.store.LossGuard;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Optional;

/**
 * What was found when a SQLite store was opened.
 *
 * @param wasMigrated whether this is the first opening since an earlier release wrote the file
 * @param foundLoss whether the store disagreed with its {@link LastGrantFile}, which is now marked
 */
record SqliteStartUp(boolean wasCreated, boolean wasMigrated, boolean foundLoss) {
  /** Runs in one write transaction, so that no other process grants a permit first. */
  static SqliteStartUp run(Sql sql, Path path, SchemaSetup opening) throws SQLException {
    boolean isNew =
        opening.prepare(
            sql, "sqlite", "SELECT 1 FROM sqlite_master WHERE name = 'boundpermit_store'");
    if (opening.forOperator()) {
      return new SqliteStartUp(false, false, false);
    }
    boolean hadFile =
        sql.query("SELECT 1 FROM boundpermit_store WHERE has_last_file", ResultSet::next);
    String loss;
    try {
      LastGrantFile beside = new LastGrantFile(path);
      Optional<LastGrant> last = isNew ? Optional.empty() : beside.read();
      if (last.isPresent()) {
        loss = SqliteConsumeDatabase.marks(sql, last.get()).newLoss();
      } else if (hadFile) {
        loss = "the store was opened without " + beside.name() + ", so not with its whole folder";
      } else {
        loss = "";
        beside.reset();
      }
    } catch (IOException e) {
      throw new SQLException(e.toString(), e);
    }
    sql.update("UPDATE boundpermit_store SET has_last_file = TRUE WHERE NOT has_last_file");
    if (!loss.isEmpty()) {
      long now = LossGuard.timeOfLoss(opening.clock());
      sql.update(SqliteConsumeDatabase.MARK_LOST, now, loss);
      LossGuard.warnOf(now, loss);
    }
    return new SqliteStartUp(isNew, !isNew && !hadFile, !loss.isEmpty());
  }
}
