package dev.boundpermit.decider.internal.store;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.internal.sql.Sql;
import dev.boundpermit.core.key.Signer;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One transaction of the database, which several calls use in turn. It holds back their usual
 * writes, and keeps {@link #known} in step with them, so that the calls share their round trips.
 * Any other statement goes through {@link #sql}, and so sees every write before it.
 */
final class SharedTransaction {
  /** Sends writes to one kind of database. */
  interface Sender {
    void send(Sql sql, Map<DeferredWrite, List<List<Object>>> writes) throws SQLException;
  }

  final KnownRows known = new KnownRows();
  final PendingWrites pending;
  private final Sql sql;
  private final @Nullable Sender sender;

  /**
   * @param sender null for a call that only reads, and so has no lock
   */
  SharedTransaction(Sql sql, @Nullable Signer key, @Nullable Sender sender) {
    this.sql = sql;
    this.sender = sender;
    pending = new PendingWrites(key);
  }

  boolean hasLock() {
    return sender != null;
  }

  /** Sends the pending writes, and returns the connection. Do not keep it across a write. */
  Sql sql() throws SQLException {
    flush();
    return sql;
  }

  void flush() throws SQLException {
    Map<DeferredWrite, List<List<Object>>> writes = pending.take();
    if (!writes.isEmpty()) {
      requireNonNull(sender, "a call that only reads has written").send(sql, writes);
    }
  }
}
