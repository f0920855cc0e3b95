package dev.boundpermit.decider.internal.store;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.internal.sql.GroupCommit;
import dev.boundpermit.core.internal.sql.PostgresConnections;
import dev.boundpermit.core.internal.sql.SqlOperation;
import dev.boundpermit.core.key.Signer;
import dev.boundpermit.core.key.SigningException;
import java.sql.SQLException;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Lets the calls that wait together share one {@link SharedTransaction}. Thread-safe. */
final class GroupedWrites implements GroupCommit.Transactions {
  /** Somewhat more than share one commit. */
  private static final int MOST_READ_AHEAD = 160;

  /** SQLite's codes for a limit of size and a constraint. */
  private static final Set<Integer> OF_ONE_ROW_IN_SQLITE = Set.of(18, 19);

  /** One call. It may be rolled back and run again. */
  interface Call<T> {
    T run(SharedTransaction transaction) throws SQLException;
  }

  private final DatabaseBackend database;
  private final @Nullable Signer key;
  private final GroupCommit commits = new GroupCommit(this, DatabaseBackend.TIMEOUT);

  /** What the calls expect that have not been answered. */
  private final Queue<ExpectedReads> expected = new ConcurrentLinkedQueue<>();

  /** Only the one thread that commits uses this. */
  private @Nullable SharedTransaction current;

  GroupedWrites(DatabaseBackend database, @Nullable Signer key) {
    this.database = database;
    this.key = key;
  }

  /** Returns once the call is committed. */
  <T> T run(Supplier<ExpectedReads> reads, Call<T> call) {
    ExpectedReads own = database.readsAhead() ? reads.get() : null;
    if (own != null) {
      expected.add(own);
    }
    try {
      return commits.run(sql -> call.run(requireNonNull(current)));
    } catch (SQLException e) {
      throw database.failure(e);
    } finally {
      expected.remove(own);
    }
  }

  @Override
  public void commit(SqlOperation<?> group) throws SQLException {
    try {
      database.commit(
          this::allExpected,
          key,
          transaction -> {
            current = transaction;
            var unused = group.run(transaction.sql());
          });
    } finally {
      current = null;
    }
  }

  /** The calls' rows are signed and written together, so one call's fault shows only then. */
  @Override
  public boolean mayBeOfOneOperation(Throwable failure) {
    Throwable cause = failure instanceof DeciderFailure ? failure.getCause() : failure;
    return cause instanceof SigningException
        || (cause instanceof SQLException e
            && (e.getSQLState() == null
                ? OF_ONE_ROW_IN_SQLITE.contains(e.getErrorCode())
                : PostgresConnections.mayBeOfOneRow(e)));
  }

  private ExpectedReads allExpected() {
    ExpectedReads all = new ExpectedReads();
    expected.stream().limit(MOST_READ_AHEAD).forEach(all::addAll);
    return all;
  }
}
