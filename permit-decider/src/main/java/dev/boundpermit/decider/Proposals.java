package dev.boundpermit.decider;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.json.JsonValues;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The proposals that wait for a person, or for their proposer. Each has the number of its row. */
record Proposals(Book book) {
  static final Duration LIFE = Duration.ofHours(1);
  private static final int MOST_IN_A_PAGE = 1000;
  private static final int BYTES_IN_A_PAGE = 4 * 1024 * 1024;

  void open(Row proposal) throws SQLException {
    book.change(
        "DELETE FROM boundpermit_approval WHERE seq IN (SELECT seq FROM boundpermit_approval WHERE expires_at <= ? LIMIT 8)",
        book.now.toEpochMilli());
    book.change(
        "INSERT INTO boundpermit_approval VALUES (?, 0, ?)",
        proposal.seq(),
        book.now.plus(LIFE).toEpochMilli());
  }

  /** Returns the proposal, if it is granted for this caller and action. */
  Optional<Row> granted(long id, String fingerprint) throws SQLException {
    if (!is(id, true)) {
      return Optional.empty();
    }
    Row proposal = book.row(id);
    return new Requests(book).of(proposal).fingerprint().equals(fingerprint)
        ? Optional.of(proposal)
        : Optional.empty();
  }

  @CanIgnoreReturnValue
  Row grant(long id, String by) throws SQLException {
    Row proposal = pending(id);
    if (proposal.caller().equals(by)) {
      throw DeciderException.conflict("whoever proposed an action cannot approve it");
    }
    answer(proposal, "granted", by);
    book.change("UPDATE boundpermit_approval SET granted = 1 WHERE seq = ?", id);
    return proposal;
  }

  @CanIgnoreReturnValue
  Row deny(long id, String by) throws SQLException {
    Row proposal = pending(id);
    answer(proposal, "denied", by);
    end(proposal);
    return proposal;
  }

  void end(Row proposal) throws SQLException {
    book.change("DELETE FROM boundpermit_approval WHERE seq = ?", proposal.seq());
  }

  List<Row> pendingBefore(long id) throws SQLException {
    List<Row> page = new ArrayList<>();
    long bytes = 0;
    for (long seq :
        book.sql.list(
            "SELECT seq FROM boundpermit_approval WHERE seq < ? AND granted = 0 AND expires_at > ? ORDER BY seq DESC LIMIT ?",
            row -> row.getLong(1),
            id,
            book.now.toEpochMilli(),
            MOST_IN_A_PAGE)) {
      Row proposal = book.row(seq);
      page.add(proposal);
      bytes += proposal.line().length();
      if (bytes > BYTES_IN_A_PAGE) {
        break;
      }
    }
    return page;
  }

  private Row pending(long id) throws SQLException {
    if (!is(id, false)) {
      throw DeciderException.conflict(
          "approval " + id + " is not pending: it was answered, has expired, or never was");
    }
    return book.row(id);
  }

  private boolean is(long id, boolean granted) throws SQLException {
    return book.sql.query(
        "SELECT 1 FROM boundpermit_approval WHERE seq = ? AND granted = ? AND expires_at > ?",
        ResultSet::next,
        id,
        granted ? 1 : 0,
        book.now.toEpochMilli());
  }

  private void answer(Row proposal, String answer, String by) throws SQLException {
    book.append(
        Row.Kind.APPROVAL,
        JsonValues.members(
            "parent_id",
            proposal.seq(),
            "request_id",
            proposal.requestId(),
            "answer",
            answer,
            "by",
            by));
  }
}
