package dev.boundpermit.decider.internal.store;

import dev.boundpermit.decider.Report;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Every request id that was decided, and what has followed from it. */
public record RequestTable(DeciderTransaction transaction) {
  /** The numbers are rows of the ledger, or 0. */
  public record KnownRequest(
      String fingerprint, long decision, long result, long release, long undo) {}

  private static final String SELECT =
      "SELECT fingerprint, seq, result_seq, release_seq, undo_seq, request_id FROM boundpermit_request WHERE request_id ";

  public Optional<KnownRequest> find(String id) throws SQLException {
    return transaction.sql().first(SELECT + "= ?", RequestTable::seen, id);
  }

  /** Returns those of the ids that were seen. */
  Map<String, KnownRequest> findAll(List<String> ids) throws SQLException {
    Map<String, KnownRequest> found = new HashMap<>();
    transaction
        .sql()
        .list(
            SELECT + "IN (" + String.join(",", Collections.nCopies(ids.size(), "?")) + ')',
            row -> Map.entry(row.getString(6), seen(row)),
            ids.toArray())
        .forEach(request -> found.put(request.getKey(), request.getValue()));
    return found;
  }

  private static KnownRequest seen(ResultSet row) throws SQLException {
    return new KnownRequest(
        row.getString(1), row.getLong(2), row.getLong(3), row.getLong(4), row.getLong(5));
  }

  public KnownRequest of(LedgerRow decision) throws SQLException {
    return find(decision.requestId())
        .orElseThrow(
            () -> new SQLException("the request of row " + decision.seq() + " is missing"));
  }

  public void add(String id, String fingerprint, LedgerRow decision) throws SQLException {
    transaction.change(
        "INSERT INTO boundpermit_request VALUES (?, ?, ?, 0, 0, 0)",
        id,
        fingerprint,
        decision.seq());
  }

  void reported(LedgerRow intent, LedgerRow result) throws SQLException {
    transaction.change(
        "UPDATE boundpermit_request SET result_seq = ? WHERE request_id = ?",
        result.seq(),
        intent.requestId());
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

  public boolean succeeded(KnownRequest seen) throws SQLException {
    return seen.result() != 0
        && transaction.row(seen.result()).string("outcome").equals(Report.Outcome.SUCCESS.code());
  }
}
