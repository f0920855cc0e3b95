package dev.boundpermit.decider.internal.store;

import dev.boundpermit.core.internal.jws.StatusList;
import dev.boundpermit.decider.internal.ledger.IntentRows;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * The table of outstanding status-checked permits, which are those that a recipient looks up in a
 * status list. It says which are revoked.
 */
public record RevocationTable(DeciderTransaction transaction) {
  public static final int LIST_SIZE = 1 << 17;

  /**
   * How long an entry is kept after its permit expires. This is far longer than any recipient's
   * clock may lag.
   */
  private static final Duration RETENTION = Duration.ofHours(1);

  /**
   * A recipient may still accept a permit this long after it has expired, because it allows for
   * clock skew and its own clock may lag.
   */
  public static final Duration GRACE = Duration.ofMinutes(2);

  private static final int PURGED_FOR_EACH_NEW = 8;

  private static final String REVOKE =
      "UPDATE boundpermit_status SET revoked = 1 WHERE revoked = 0";

  public void add(long seq, String type, Instant expiresAt) {
    PendingWrites writes = transaction.deferring();
    writes.add(
        DeferredWrite.OLD_STATUSES,
        transaction.now().minus(RETENTION).toEpochMilli(),
        firstRecent(),
        PURGED_FOR_EACH_NEW);
    writes.add(DeferredWrite.NEW_STATUS, seq, type, expiresAt.toEpochMilli());
  }

  int revokeAll() throws SQLException {
    return revokeWhere("revoked = ?", 0);
  }

  int revokeTypes(List<String> types) throws SQLException {
    int revoked = 0;
    for (String type : types) {
      revoked += revokeWhere("action_type = ?", type);
    }
    return revoked;
  }

  void revoke(long seq) throws SQLException {
    transaction.change(REVOKE + " AND seq = ?", seq);
  }

  public boolean isRevoked(long seq) throws SQLException {
    return transaction
        .sql()
        .query(
            "SELECT 1 FROM boundpermit_status WHERE seq = ? AND revoked = 1", ResultSet::next, seq);
  }

  public Optional<StatusList> list(long number) throws SQLException {
    if (number < 0 || number > transaction.head().count() / LIST_SIZE) {
      return Optional.empty();
    }
    StatusList list = new StatusList(1, new byte[LIST_SIZE / Byte.SIZE]);
    transaction
        .sql()
        .list(
            "SELECT seq FROM boundpermit_status WHERE seq >= ? AND seq < ? AND revoked = 1",
            row -> row.getLong(1),
            number * LIST_SIZE,
            (number + 1) * LIST_SIZE)
        .forEach(seq -> list.mark((int) (seq % LIST_SIZE), StatusList.REVOKED));
    return Optional.of(list);
  }

  /** Revokes the matching permits, and returns how many of them had not expired. */
  private int revokeWhere(String condition, Object value) throws SQLException {
    int live =
        transaction.change(
            REVOKE + " AND expires_at >= ? AND " + condition,
            transaction.now().minus(GRACE).toEpochMilli(),
            value);
    transaction.change(REVOKE + " AND seq >= ? AND " + condition, firstRecent(), value);
    return live;
  }

  private long firstRecent() {
    return transaction.head().count() - IntentRows.RECENT_ROWS;
  }
}
