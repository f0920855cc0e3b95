package dev.boundpermit.decider.internal.store;

import dev.boundpermit.core.internal.chain.ChainHead;
import dev.boundpermit.decider.internal.ledger.EnumCodes;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The rows of some kinds in a stretch of the ledger that is short enough to keep no writer waiting.
 *
 * @param end the last row of the stretch, of whatever kind
 */
public record LedgerPage(List<LedgerRow> rows, ChainHead end) {
  private static final int MOST_ROWS = 500;
  private static final int MOST_BYTES = 512 * 1024;

  /** Reads the stretch that follows a row. It is empty if that row is the ledger's last. */
  public static Optional<LedgerPage> after(
      DeciderTransaction transaction, long seq, Set<LedgerRow.Kind> kinds) throws SQLException {
    List<String> codes = kinds.stream().map(EnumCodes::code).sorted().toList();
    ChainHead end =
        transaction
            .sql()
            .query(
                "SELECT seq, hash, kind, bytes FROM boundpermit_ledger WHERE seq > ? ORDER BY seq LIMIT ?",
                rows -> {
                  ChainHead last = ChainHead.EMPTY;
                  long bytes = 0;
                  while (bytes < MOST_BYTES && rows.next()) {
                    last = new ChainHead(rows.getLong(1), rows.getString(2));
                    bytes += codes.contains(rows.getString(3)) ? rows.getInt(4) : 0;
                  }
                  return last;
                },
                seq,
                MOST_ROWS);
    if (end.count() == 0) {
      return Optional.empty();
    }
    List<LedgerRow> rows =
        transaction
            .sql()
            .list(
                "SELECT seq, line FROM boundpermit_ledger WHERE seq > ? AND seq <= ? AND kind IN ('"
                    + String.join("', '", codes)
                    + "') ORDER BY seq",
                row -> new LedgerRow(row.getLong(1), row.getString(2)),
                seq,
                end.count());
    return Optional.of(new LedgerPage(rows, end));
  }
}
