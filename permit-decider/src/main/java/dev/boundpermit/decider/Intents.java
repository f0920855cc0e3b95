package dev.boundpermit.decider;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.json.JsonValues;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Actions that were permitted: how they wait for their report, and how their money is given back.
 */
record Intents(Book book) {
  static final Duration REPORT_TIMEOUT = Duration.ofHours(1);

  /** Returns the digest by which an intent's row names its permit. */
  static String digest(String permit) {
    return Digests.of(permit.getBytes(UTF_8));
  }

  void open(Row intent, @Nullable String permit) throws SQLException {
    book.change(
        "INSERT INTO boundpermit_intent VALUES (?, ?, ?)",
        intent.seq(),
        book.now.plus(REPORT_TIMEOUT).toEpochMilli(),
        Objects.requireNonNullElse(permit, ""));
  }

  /** Returns the permit of an intent that is pending; the empty text if it has none. */
  Optional<String> pending(long seq) throws SQLException {
    return book.sql.first(
        "SELECT permit FROM boundpermit_intent WHERE seq = ? AND deadline > ?",
        row -> row.getString(1),
        seq,
        book.latest().toEpochMilli());
  }

  /** Returns the permit of an intent that is overdue, or whose report left its outcome in doubt. */
  Optional<String> unconfirmed(long seq) throws SQLException {
    return book.sql.first(
        "SELECT permit FROM boundpermit_unconfirmed WHERE seq = ? UNION ALL SELECT permit FROM boundpermit_intent WHERE seq = ? AND permit <> ''",
        row -> row.getString(1),
        seq,
        seq);
  }

  /** Keeps a pending intent's permit, against which a later confirmation is checked. */
  void awaitConfirmation(long seq) throws SQLException {
    book.change(
        "INSERT INTO boundpermit_unconfirmed SELECT seq, permit FROM boundpermit_intent WHERE seq = ? AND permit <> ''",
        seq);
  }

  void confirmed(long seq) throws SQLException {
    book.change("DELETE FROM boundpermit_unconfirmed WHERE seq = ?", seq);
  }

  long countPending() throws SQLException {
    return book.sql
        .first(
            "SELECT count(*) FROM boundpermit_intent WHERE deadline > ?",
            row -> row.getLong(1),
            book.latest().toEpochMilli())
        .orElseThrow();
  }

  /** Records the result. The money stays counted, which is all that settling takes. */
  Row close(Row intent, Report.Outcome outcome, String detail, Map<String, @Nullable Object> more)
      throws SQLException {
    Map<String, @Nullable Object> members = about(intent, detail);
    members.put(
        "decision",
        (outcome == Report.Outcome.SUCCESS ? Decision.Kind.EXECUTED : Decision.Kind.FAILED).code());
    members.put("outcome", outcome.code());
    members.putAll(more);
    Row result = book.append(Row.Kind.EXEC_RESULT, members);
    forget(intent.seq());
    new Requests(book).reported(intent, result);
    return result;
  }

  void release(Row intent, String by, String detail) throws SQLException {
    List<Spending.Hold> holds = ZoneChange.holdsNow(book, intent);
    Map<String, @Nullable Object> members = about(intent, detail);
    members.put("by", by);
    members.put(
        "released",
        holds.stream().filter(Spending.Hold::isMoney).map(Spending.Hold::json).toList());
    new Requests(book).released(intent, book.append(Row.Kind.RESERVATION_RELEASED, members));
    new Counters(book).release(holds);
    new Revocations(book).revoke(intent.seq());
    confirmed(intent.seq());
  }

  /** The money stays spent, because the action may have happened. */
  void settleOverdue(int most) throws SQLException {
    List<Long> overdue =
        book.sql.list(
            "SELECT seq FROM boundpermit_intent WHERE deadline <= ? ORDER BY deadline LIMIT ?",
            row -> row.getLong(1),
            book.latest().toEpochMilli(),
            most);
    for (long seq : overdue) {
      book.append(
          Row.Kind.RESERVATION_SETTLED, about(book.row(seq), "it was not reported within an hour"));
      awaitConfirmation(seq);
      forget(seq);
    }
  }

  private void forget(long seq) throws SQLException {
    book.change("DELETE FROM boundpermit_intent WHERE seq = ?", seq);
  }

  private static Map<String, @Nullable Object> about(Row intent, String detail) {
    return JsonValues.members(
        "parent_id",
        intent.seq(),
        "request_id",
        intent.requestId(),
        "action_type",
        intent.string("action_type"),
        "detail",
        detail);
  }
}
