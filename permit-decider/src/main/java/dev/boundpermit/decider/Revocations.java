package dev.boundpermit.decider;

import dev.boundpermit.core.internal.jws.StatusList;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The status-checked permits that are out. */
record Revocations(Book book) {
  static final int LIST_SIZE = 1 << 17;

  /** Far longer than any recipient's clock may lag. */
  private static final Duration KEPT = Duration.ofHours(1);

  /**
   * A recipient may take a permit this long after it has expired: its skew, and its clock's lag.
   */
  static final Duration GRACE = Duration.ofMinutes(2);

  private static final String REVOKE =
      "UPDATE boundpermit_status SET revoked = 1 WHERE revoked = 0 AND expires_at >= ?";

  void enter(long seq, String type, Instant expiresAt) throws SQLException {
    book.change(
        "DELETE FROM boundpermit_status WHERE seq IN (SELECT seq FROM boundpermit_status WHERE expires_at < ? LIMIT 8)",
        book.now.minus(KEPT).toEpochMilli());
    book.change(
        "INSERT INTO boundpermit_status VALUES (?, ?, ?, 0)", seq, type, expiresAt.toEpochMilli());
  }

  int revokeAll() throws SQLException {
    return book.change(REVOKE, stillOut());
  }

  int revokeTypes(List<String> types) throws SQLException {
    int revoked = 0;
    for (String type : types) {
      revoked += book.change(REVOKE + " AND action_type = ?", stillOut(), type);
    }
    return revoked;
  }

  void revoke(long seq) throws SQLException {
    book.change(REVOKE + " AND seq = ?", stillOut(), seq);
  }

  Optional<StatusList> list(long number) throws SQLException {
    if (number < 0 || number > book.head().count() / LIST_SIZE) {
      return Optional.empty();
    }
    StatusList list = new StatusList(1, new byte[LIST_SIZE / Byte.SIZE]);
    book.sql
        .list(
            "SELECT seq FROM boundpermit_status WHERE seq >= ? AND seq < ? AND revoked = 1",
            row -> row.getLong(1),
            number * LIST_SIZE,
            (number + 1) * LIST_SIZE)
        .forEach(seq -> list.mark((int) (seq % LIST_SIZE), StatusList.REVOKED));
    return Optional.of(list);
  }

  private long stillOut() {
    return book.now.minus(GRACE).toEpochMilli();
  }
}
