package dev.boundpermit.decider.internal.store;

import dev.boundpermit.decider.internal.ledger.EnumCodes;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * Reads the rows that the ledger had at one moment. It reads them in small pages, so that no writer
 * has to wait.
 */
public final class LedgerReader {
  private static final int MOST_ROWS = 1000;
  private static final int MOST_BYTES = 1024 * 1024;

  private final DeciderStore store;
  private final long last;

  public LedgerReader(DeciderStore store) {
    this(store, store.read(DeciderTransaction::head).count());
  }

  /** Reads up to and including the row with the number {@code last}. */
  public LedgerReader(DeciderStore store, long last) {
    this.store = store;
    this.last = last;
  }

  /** Returns the rows of one kind, or all rows if the kind is null. */
  public Iterable<LedgerRow> rows(LedgerRow.@Nullable Kind kind) {
    return rowsAfter(0, kind);
  }

  /** Returns those of them that follow a row. */
  public Iterable<LedgerRow> rowsAfter(long seq, LedgerRow.@Nullable Kind kind) {
    String pattern = kind == null ? "%" : EnumCodes.code(kind);
    return () ->
        new Iterator<>() {
          private Iterator<LedgerRow> page = Collections.emptyIterator();
          private long read = seq;

          @Override
          public boolean hasNext() {
            while (!page.hasNext() && read < last) {
              long from = read;
              read = store.read(transaction -> endOfPage(transaction, from));
              page =
                  store
                      .read(
                          transaction ->
                              transaction
                                  .sql()
                                  .list(
                                      "SELECT seq, line FROM boundpermit_ledger WHERE seq > ? AND seq <= ? AND kind LIKE ? ORDER BY seq",
                                      row -> new LedgerRow(row.getLong(1), row.getString(2)),
                                      from,
                                      read,
                                      pattern))
                      .iterator();
            }
            return page.hasNext();
          }

          @Override
          public LedgerRow next() {
            var unusedFill = hasNext();
            return page.next();
          }
        };
  }

  private long endOfPage(DeciderTransaction transaction, long from) throws SQLException {
    return transaction
        .sql()
        .query(
            "SELECT seq, bytes FROM boundpermit_ledger WHERE seq > ? AND seq <= ? ORDER BY seq LIMIT ?",
            rows -> {
              long end = last;
              for (long bytes = 0; bytes < MOST_BYTES && rows.next(); bytes += rows.getInt(2)) {
                end = rows.getLong(1);
              }
              return end;
            },
            from,
            last,
            MOST_ROWS);
  }
}
