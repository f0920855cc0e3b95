package dev.boundpermit.decider.internal.anchor;

import dev.boundpermit.core.internal.chain.ChainHead;
import dev.boundpermit.core.internal.chain.ChainLink;
import dev.boundpermit.core.internal.chain.UnsealedRecord;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.store.DeciderFailure;
import dev.boundpermit.decider.internal.store.DeciderStore;
import dev.boundpermit.decider.internal.store.DeciderTransaction;
import dev.boundpermit.decider.internal.store.LedgerReader;
import dev.boundpermit.decider.internal.store.TreeTable;
import dev.boundpermit.decider.internal.tlog.StreamingRoot;
import dev.boundpermit.decider.internal.tlog.TreeHash;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Checks the links of new rows, and adds them to the stored tree. It reads outside any write, so no
 * decision waits for the hashing.
 */
final class TreeGrowth {
  static final int ROWS_PER_WRITE = 4096;

  private TreeGrowth() {}

  /** Throws unless the rows up to this end of the ledger form a chain. */
  static void upTo(DeciderStore store, ChainHead end) {
    long done = store.read(transaction -> new TreeTable(transaction).covered());
    while (done < end.count()) {
      long last = Math.min(end.count(), done + ROWS_PER_WRITE);
      add(store, done, checkedHashes(store, done, last));
      done = last;
    }
  }

  /**
   * Returns the tree, if what was done up to this row still stands. A failover may have lost the
   * row. A new origin may have emptied the tree, and a write would then hash the whole ledger.
   */
  static TreeTable grown(DeciderTransaction transaction, ChainHead end) throws SQLException {
    return standing(transaction, end.count() - end.count() % TreeTable.TILE_WIDTH, end);
  }

  private static TreeTable standing(DeciderTransaction transaction, long covered, ChainHead end)
      throws SQLException {
    TreeTable tree = new TreeTable(transaction);
    if (tree.covered() < covered
        || !tree.rowHashes(end.count() - 1, end.count()).equals(List.of(end.hash()))) {
      throw DeciderFailure.conflict(
          "the ledger or its origin changed while row " + end.count() + " was anchored; try again");
    }
    return tree;
  }

  private static List<String> checkedHashes(DeciderStore store, long after, long last) {
    List<String> stored =
        new ArrayList<>(
            store.read(transaction -> new TreeTable(transaction).rowHashes(after - 1, last)));
    if (stored.size() != last - after + (after == 0 ? 0 : 1)) {
      throw broken(store, "a row between " + after + " and " + last + " is missing");
    }
    ChainHead head = after == 0 ? ChainHead.EMPTY : new ChainHead(after, stored.remove(0));
    for (LedgerRow row : new LedgerReader(store, last).rowsAfter(after, null)) {
      ChainHead next = new ChainHead(row.seq(), stored.get((int) (head.count() - after)));
      String fault = fault(row.line(), head, next);
      if (fault != null) {
        throw broken(store, "row " + row.seq() + ": " + fault);
      }
      head = next;
    }
    return stored;
  }

  private static @Nullable String fault(String line, ChainHead before, ChainHead stored) {
    if (new UnsealedRecord.Sealed(stored, line).plainlyFollows(before)) {
      return null;
    }
    ChainLink link = ChainLink.readHashOnly(line);
    String fault = link.faultAfter(before);
    return fault != null || link.head().equals(stored)
        ? fault
        : "its hash is not the one in the database's column";
  }

  private static RuntimeException broken(DeciderStore store, String fault) {
    return store.publicFailure(
        DeciderFailure.conflict("the ledger is broken, so it is not anchored: " + fault));
  }

  private static void add(DeciderStore store, long after, List<String> hashes) {
    List<TreeHash> roots = new ArrayList<>();
    for (int end = TreeTable.TILE_WIDTH; end <= hashes.size(); end += TreeTable.TILE_WIDTH) {
      StreamingRoot tile = new StreamingRoot();
      hashes.subList(end - TreeTable.TILE_WIDTH, end).forEach(row -> tile.add(TreeHash.leaf(row)));
      roots.add(tile.root());
    }
    if (!roots.isEmpty()) {
      store.write(
          transaction -> {
            ChainHead end = new ChainHead(after + hashes.size(), hashes.get(hashes.size() - 1));
            standing(transaction, after, end).add(after / TreeTable.TILE_WIDTH, roots);
            return true;
          });
    }
  }
}
