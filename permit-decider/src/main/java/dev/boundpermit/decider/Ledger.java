package dev.boundpermit.decider;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.audit.Checkpoint;
import dev.boundpermit.core.internal.chain.SignedHead;
import dev.boundpermit.core.key.Signer;
import dev.boundpermit.decider.internal.ledger.CsvRows;
import dev.boundpermit.decider.internal.ledger.LedgerExport;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.ledger.RowFilter;
import dev.boundpermit.decider.internal.store.DeciderStore;
import dev.boundpermit.decider.internal.store.DeciderTransaction;
import dev.boundpermit.decider.internal.store.LedgerPage;
import dev.boundpermit.decider.internal.store.LedgerReader;
import dev.boundpermit.decider.internal.store.SelectedRows;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.StreamSupport;

/**
 * The append-only record of every decision, result, release, approval and policy change. Each row
 * holds the hash of the row before it, so that {@link LedgerVerifier} can detect a change.
 */
public final class Ledger {
  final DeciderStore store;

  Ledger(DeciderStore store) {
    this.store = store;
  }

  /**
   * Writes the rows as JSON Lines to a file that only its owner can read, and writes {@code
   * FILE.sha256} beside it. It replaces an earlier export, but refuses to replace any other file.
   *
   * @return how many rows there are
   */
  @CanIgnoreReturnValue
  public long export(Path file) throws IOException {
    Iterable<LedgerRow> rows = new LedgerReader(store).rows(null);
    return LedgerExport.write(
        null, StreamSupport.stream(rows.spliterator(), false).map(LedgerRow::line), file);
  }

  /**
   * Does what {@link #export(Path)} does, for some of the rows. Unless the selection is of all
   * rows, the file's first line says what was selected, and no verifier takes it for a whole
   * ledger.
   *
   * @return how many rows were selected
   */
  @CanIgnoreReturnValue
  public long export(Path file, LedgerSelection selection) throws IOException {
    if (selection.filter.equals(RowFilter.ALL)) {
      return export(file);
    }
    SelectedRows rows = new SelectedRows(store, selection.filter);
    return LedgerExport.write(rows.header(), rows.jsonLines(), file);
  }

  /**
   * Writes a selection as CSV for a spreadsheet. Text that could be taken for a formula gets an
   * apostrophe before it. The file cannot be verified.
   *
   * @return how many rows were selected
   */
  @CanIgnoreReturnValue
  public long exportCsv(Path file, LedgerSelection selection) throws IOException {
    return LedgerExport.write(
        CsvRows.HEADER, new SelectedRows(store, selection.filter).csvLines(), file);
  }

  /** Returns how many rows there are. */
  public long size() {
    return store.read(DeciderTransaction::head).count();
  }

  /** Returns one row. */
  public Optional<LedgerEntry> entry(long id) {
    return store.read(
        transaction -> {
          LedgerRow row = transaction.find(id).orElse(null);
          return row == null ? Optional.empty() : Optional.of(new LedgerEntry(transaction, row));
        });
  }

  /**
   * Returns the next few rows after a row, or from the start after 0. It is empty only at the end.
   * To follow the ledger, also check that the row which you read last still has its hash, since a
   * database that is restored loses rows.
   */
  public List<LedgerEntry> entriesAfter(long id) {
    List<LedgerRow> rows =
        store
            .read(
                transaction ->
                    LedgerPage.after(transaction, id, EnumSet.allOf(LedgerRow.Kind.class)))
            .map(LedgerPage::rows)
            .orElse(List.of());
    // The rows are parsed here, so that the database is not held for that.
    rows.forEach(LedgerRow::fields);
    return store.read(
        transaction -> {
          List<LedgerEntry> entries = new ArrayList<>();
          for (LedgerRow row : rows) {
            entries.add(new LedgerEntry(transaction, row));
          }
          return entries;
        });
  }

  /**
   * Signs the number of rows and the hash of the last one. Keep the checkpoint somewhere else:
   * without one, nobody can tell that rows were removed from the end.
   *
   * @throws IllegalStateException if the decider has no key
   */
  public Checkpoint checkpoint() {
    Signer key = store.key();
    if (key == null) {
      throw new IllegalStateException("key is not set");
    }
    return store.signing(
        () -> Checkpoint.parse(SignedHead.of(store.read(DeciderTransaction::head), key).toJson()));
  }

  /**
   * Tells whether the ledger is signed. After the first signed row, every row must be signed, so a
   * decider with no key can no longer decide.
   */
  public boolean isSigned() {
    return store.read(transaction -> transaction.signed());
  }
}
