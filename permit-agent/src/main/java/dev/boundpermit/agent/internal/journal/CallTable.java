package dev.boundpermit.agent.internal.journal;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Where a journal keeps its calls. Every method throws {@link JournalException} if it fails. */
public interface CallTable {
  /** The table, inside a transaction. */
  interface Rows {
    Optional<CallRow> byId(String id) throws SQLException;

    Optional<CallRow> byKey(String scope, String key) throws SQLException;

    /** Returns the oldest call that a call with this fingerprint and no key repeats. */
    Optional<CallRow> byFingerprint(String scope, String fingerprint) throws SQLException;

    /** Returns the ids of the calls that have an owner, each with that owner. */
    Map<String, String> owners(String scope) throws SQLException;

    /** Returns the ids of calls with no owner that are due, the longest due first. */
    List<String> due(String scope, Instant now, int most) throws SQLException;

    void add(CallRow row) throws SQLException;

    /** Replaces the row with the same id if it has this owner, and tells whether it did. */
    @CanIgnoreReturnValue
    boolean replace(CallRow row, @Nullable String owner) throws SQLException;

    /**
     * Notes whether a requester with no key left without the call's outcome, and will ask again.
     * This alone is written by runs that do not own the row, and {@link #replace} keeps it.
     */
    void setOwed(String id, boolean isOwed) throws SQLException;

    boolean isOwed(String id) throws SQLException;

    /** Deletes a row if it has this owner. */
    void delete(String id, @Nullable String owner) throws SQLException;

    /** Deletes some of the rows that have expired, and tells whether more may be left. */
    boolean deleteExpired(Instant now) throws SQLException;
  }

  /** Work that may be run more than once, and so must change nothing but the rows. */
  interface Work<T> {
    T on(Rows rows) throws SQLException;
  }

  /** Runs work atomically, and returns when it is stored. */
  @CanIgnoreReturnValue
  <T> T transaction(Work<T> work);

  /**
   * Does the same without waiting for the disk. The work outlasts the process, but a power cut can
   * undo it until the next {@link #transaction} has returned.
   */
  @CanIgnoreReturnValue
  default <T> T unsyncedTransaction(Work<T> work) {
    return transaction(work);
  }

  <T> T read(Work<T> work);

  void close();
}
