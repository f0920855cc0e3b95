package dev.boundpermit.decider.internal.store;

import dev.boundpermit.core.internal.sql.Sql;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * An index from each approval to its events, which are the ledger rows that answer, end or use it.
 */
final class ApprovalEventTable {
  private static final String ADD = "INSERT INTO boundpermit_approval_event VALUES (?, ?)";
  private static final int ROWS_PER_SCAN = 1000;

  private record Event(long seq, long approval) {}

  private ApprovalEventTable() {}

  /** Returns the id of the approval that a row answers, ends or uses, or 0. */
  static long approvalOf(LedgerRow row) {
    return row.number(row.is(LedgerRow.Kind.APPROVAL) ? "parent_id" : "resumes_audit_id");
  }

  static void add(DeciderTransaction transaction, LedgerRow event) throws SQLException {
    transaction.change(ADD, event.seq(), approvalOf(event));
  }

  /**
   * Returns an approval's events, the oldest first. The index is not trusted: a row counts only if
   * it names the approval itself.
   */
  static List<LedgerRow> of(DeciderTransaction transaction, long approval) throws SQLException {
    List<Long> seqs =
        transaction.formatVersion() == 1
            ? scan(transaction.sql(), approval).stream()
                .filter(event -> event.approval() == approval)
                .map(Event::seq)
                .toList()
            : transaction
                .sql()
                .list(
                    "SELECT seq FROM boundpermit_approval_event WHERE approval_seq = ? ORDER BY seq",
                    row -> row.getLong(1),
                    approval);
    List<LedgerRow> events = new ArrayList<>();
    for (long seq : seqs) {
      transaction.find(seq).filter(row -> approvalOf(row) == approval).ifPresent(events::add);
    }
    return events;
  }

  /** Builds the index, which format version 1 does not have. */
  static void index(Sql sql) throws SQLException {
    for (Event event : scan(sql, 0)) {
      sql.update(ADD, event.seq(), event.approval());
    }
  }

  private static List<Event> scan(Sql sql, long after) throws SQLException {
    long last =
        sql.first("SELECT max(seq) FROM boundpermit_ledger", row -> row.getLong(1)).orElseThrow();
    List<Event> events = new ArrayList<>();
    for (long from = after; from < last; from += ROWS_PER_SCAN) {
      events.addAll(
          sql.list(
              """
              SELECT seq, line FROM boundpermit_ledger WHERE seq > ? AND seq <= ?
                AND (kind = 'approval' OR line LIKE '%"resumes_audit_id":%') ORDER BY seq""",
              row ->
                  new Event(
                      row.getLong(1), approvalOf(new LedgerRow(row.getLong(1), row.getString(2)))),
              from,
              from + ROWS_PER_SCAN));
    }
    events.removeIf(event -> event.approval() == 0);
    return events;
  }
}
