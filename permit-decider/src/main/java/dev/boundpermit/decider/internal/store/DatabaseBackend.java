package dev.boundpermit.decider.internal.store;

import dev.boundpermit.core.internal.sql.Sql;
import dev.boundpermit.core.internal.sql.SqlOperation;
import dev.boundpermit.core.key.Signer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The operations that differ between SQLite and PostgreSQL. A database error is thrown as a {@link
 * DeciderFailure}.
 */
public interface DatabaseBackend {
  /** How long a call waits for other writers. */
  Duration TIMEOUT = Duration.ofSeconds(20);

  /** What the calls of one commit do. */
  interface Calls {
    void run(SharedTransaction transaction) throws SQLException;
  }

  /** Tells whether a round trip costs so much that calls should say what they expect to read. */
  boolean readsAhead();

  /**
   * Runs calls with no other writer on any node, and returns when their writes are on the disk.
   *
   * @param key signs the ledger's new rows
   */
  void commit(Supplier<ExpectedReads> expected, @Nullable Signer key, Calls calls)
      throws SQLException;

  /** Returns what a caller is told of a failure. */
  DeciderFailure failure(SQLException cause);

  /** Runs work that only reads. Each statement may see a later state than the one before. */
  <T> T read(SqlOperation<T> work);

  /**
   * Makes the transaction of a health check fail unless the database has room for a decision. It
   * leaves nothing behind.
   */
  void probeWrite(Sql sql) throws SQLException;

  void close();
}
