package dev.boundpermit.decider.internal.store;

import dev.boundpermit.core.internal.sql.Sql;
import dev.boundpermit.decider.Report;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** The table of every request id that was decided. It is how a retry is recognized. */
public record RequestTable(DeciderTransaction transaction) {
  /**
   * A request that was decided. Each number is that of the ledger row with its decision, result,
   * release or undo, or 0 if there is none.
   */
  public record KnownRequest(
      String fingerprint, long decision, long result, long release, long undo) {}

  static final String LOWEST_END = "0".repeat(12);
  static final String HIGHEST_END = "f".repeat(12);

  static final String SELECT =
      "SELECT fingerprint, seq, result_seq, release_seq, undo_seq, request_id FROM boundpermit_request WHERE request_id ";

  public Optional<KnownRequest> find(String id) throws SQLException {
    Optional<KnownRequest> known = transaction.known().requests.get(id);
    return known != null ? known : transaction.sql().first(SELECT + "= ?", RequestTable::read, id);
  }

  /** Returns a request's id without its last group. */
  static String startOf(String id) {
    return id.substring(0, id.lastIndexOf('-') + 1);
  }

  /** Returns the latest requests whose ids differ from this one only in the last group. */
  public List<KnownRequest> withSameStart(UUID id, int most) throws SQLException {
    String start = startOf(id.toString());
    if (transaction.known().unusedStarts.contains(start)) {
      return List.of();
    }
    return transaction
        .sql()
        .list(
            SELECT + "BETWEEN ? AND ? ORDER BY seq DESC LIMIT " + most,
            RequestTable::read,
            start + LOWEST_END,
            start + HIGHEST_END);
  }

  /** Returns those of the ids that were seen. */
  Map<String, KnownRequest> findAll(List<String> ids) throws SQLException {
    Map<String, KnownRequest> found = new HashMap<>();
    transaction
        .sql()
        .list(
            SELECT + "IN (" + String.join(",", Collections.nCopies(ids.size(), "?")) + ')',
            row -> Map.entry(row.getString(6), read(row)),
            ids.toArray())
        .forEach(request -> found.put(request.getKey(), request.getValue()));
    return found;
  }

  static KnownRequest read(ResultSet row) throws SQLException {
    return new KnownRequest(
        row.getString(1), row.getLong(2), row.getLong(3), row.getLong(4), row.getLong(5));
  }

  public KnownRequest of(LedgerRow decision) throws SQLException {
    return find(decision.requestId())
        .orElseThrow(
            () -> new SQLException("the request of row " + decision.seq() + " is missing"));
  }

  public void add(String id, String fingerprint, LedgerRow decision) {
    transaction.deferring().add(DeferredWrite.NEW_REQUEST, id, fingerprint, decision.seq());
    transaction.known().requests.remove(id);
    transaction.known().unusedStarts.remove(startOf(id));
  }

  /** Writes a row of this size, and removes it again. No request has an empty id. */
  static void addAndRemove(Sql sql, int bytes) throws SQLException {
    sql.update("INSERT INTO boundpermit_request VALUES ('', ?, 0, 0, 0, 0)", "0".repeat(bytes));
    sql.update("DELETE FROM boundpermit_request WHERE request_id = ''");
  }

  void reported(LedgerRow intent, LedgerRow result) {
    transaction.deferring().add(DeferredWrite.REQUEST_RESULT, result.seq(), intent.requestId());
    transaction.known().requests.remove(intent.requestId());
  }

  void released(LedgerRow intent, LedgerRow release) throws SQLException {
    transaction.change(
        "UPDATE boundpermit_request SET release_seq = ? WHERE request_id = ?",
        release.seq(),
        intent.requestId());
  }

  public void undone(LedgerRow intent, LedgerRow undo) throws SQLException {
    transaction.change(
        "UPDATE boundpermit_request SET undo_seq = ? WHERE request_id = ?",
        undo.seq(),
        intent.requestId());
  }

  public boolean succeeded(KnownRequest known) throws SQLException {
    return known.result() != 0
        && transaction.row(known.result()).string("outcome").equals(Report.Outcome.SUCCESS.code());
  }
}
