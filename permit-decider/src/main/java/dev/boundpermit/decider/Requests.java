package dev.boundpermit.decider;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Every request id that was decided, and what has followed from it. */
record Requests(Book book) {
  /** The numbers are rows of the ledger, or 0. */
  record Seen(String fingerprint, long decision, long result, long release, long undo) {}

  private static final Duration MOST_AHEAD = Duration.ofHours(1);
  private static final String SELECT =
      "SELECT fingerprint, seq, result_seq, release_seq, undo_seq, request_id FROM boundpermit_request WHERE request_id ";

  Optional<Seen> find(String id) throws SQLException {
    return book.sql.first(SELECT + "= ?", Requests::seen, id);
  }

  /** Returns those of the ids that were seen. */
  Map<String, Seen> findAll(List<String> ids) throws SQLException {
    Map<String, Seen> found = new HashMap<>();
    book.sql
        .list(
            SELECT + "IN (" + String.join(",", Collections.nCopies(ids.size(), "?")) + ')',
            row -> Map.entry(row.getString(6), seen(row)),
            ids.toArray())
        .forEach(request -> found.put(request.getKey(), request.getValue()));
    return found;
  }

  private static Seen seen(ResultSet row) throws SQLException {
    return new Seen(
        row.getString(1), row.getLong(2), row.getLong(3), row.getLong(4), row.getLong(5));
  }

  Seen of(Row decision) throws SQLException {
    return find(decision.requestId())
        .orElseThrow(
            () -> new SQLException("the request of row " + decision.seq() + " is missing"));
  }

  void add(String id, String fingerprint, Row decision) throws SQLException {
    book.change(
        "INSERT INTO boundpermit_request VALUES (?, ?, ?, 0, 0, 0)",
        id,
        fingerprint,
        decision.seq());
  }

  void reported(Row intent, Row result) throws SQLException {
    book.change(
        "UPDATE boundpermit_request SET result_seq = ? WHERE request_id = ?",
        result.seq(),
        intent.requestId());
  }

  void released(Row intent, Row release) throws SQLException {
    book.change(
        "UPDATE boundpermit_request SET release_seq = ? WHERE request_id = ?",
        release.seq(),
        intent.requestId());
  }

  void undone(Row intent, Row undo) throws SQLException {
    book.change(
        "UPDATE boundpermit_request SET undo_seq = ? WHERE request_id = ?",
        undo.seq(),
        intent.requestId());
  }

  boolean succeeded(Seen seen) throws SQLException {
    return seen.result() != 0
        && book.row(seen.result()).string("outcome").equals(Report.Outcome.SUCCESS.code());
  }

  /** Returns an intent that this caller may undo now. An undo in doubt counts as done. */
  Row undoable(long seq, String caller) throws SQLException {
    Row intent =
        book.find(seq)
            .filter(row -> row.is(Row.Kind.EXEC_INTENT) && row.caller().equals(caller))
            .orElseThrow(
                () -> DeciderException.notFound("this caller was permitted no action " + seq));
    Seen seen = of(intent);
    Instant until =
        intent
            .optional("undo_until")
            .map(Instant::parse)
            .orElseThrow(
                () ->
                    DeciderException.conflict(
                        "only an action at tier 1 that needed no approval can be undone"));
    if (!ClockStep.latestSince(book, intent).isBefore(until)) {
      throw DeciderException.conflict("the time to undo it ended at " + until);
    } else if (intent.createdAt().isAfter(book.now.plus(MOST_AHEAD))) {
      throw DeciderException.conflict(
          "it is dated " + intent.createdAt() + ", ahead of the clock, so its age is unknown");
    } else if (!succeeded(seen)) {
      throw DeciderException.conflict("the action is not reported as a success");
    } else if (seen.undo() != 0 && of(book.row(seen.undo())).release() == 0) {
      throw DeciderException.conflict(
          succeeded(of(book.row(seen.undo())))
              ? "it was undone already, by action " + seen.undo()
              : "action " + seen.undo() + " may have undone it already: its outcome is in doubt");
    }
    return intent;
  }
}
