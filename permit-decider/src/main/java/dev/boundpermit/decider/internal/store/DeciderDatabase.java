package dev.boundpermit.decider.internal.store;

import dev.boundpermit.core.internal.sql.SqlOperation;
import java.time.Duration;

/**
 * What differs between SQLite and PostgreSQL. Any failure of theirs is a {@link DeciderFailure}.
 */
public interface DeciderDatabase {
  /** How long a call waits for other writers. */
  Duration TIMEOUT = Duration.ofSeconds(20);

  /** Runs work with no other writer on any node, and returns when it is on the disk. */
  <T> T write(SqlOperation<T> work);

  /** Runs work that only reads. Each statement may see a later state than the one before. */
  <T> T read(SqlOperation<T> work);

  void close();
}
