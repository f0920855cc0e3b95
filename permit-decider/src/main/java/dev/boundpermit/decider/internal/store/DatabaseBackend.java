package dev.boundpermit.decider.internal.store;

import dev.boundpermit.core.internal.sql.Sql;
import dev.boundpermit.core.internal.sql.SqlOperation;
import java.sql.SQLException;
import java.time.Duration;

/**
 * The operations that differ between SQLite and PostgreSQL. A database error is thrown as a {@link
 * DeciderFailure}.
 */
public interface DatabaseBackend {
  /** How long a call waits for other writers. */
  Duration TIMEOUT = Duration.ofSeconds(20);

  /** Runs work with no other writer on any node, and returns when it is on the disk. */
  <T> T write(SqlOperation<T> work);

  /** Runs work that only reads. Each statement may see a later state than the one before. */
  <T> T read(SqlOperation<T> work);

  /**
   * Makes the transaction of a health check fail unless the database has room for a decision. It
   * leaves nothing behind.
   */
  void probeWrite(Sql sql) throws SQLException;

  void close();
}
