package dev.boundpermit.decider.internal.anchor;

import dev.boundpermit.core.internal.chain.ChainHead;
import dev.boundpermit.core.internal.chain.ChainLink;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.store.DeciderFailure;
import dev.boundpermit.decider.internal.store.DeciderStore;
import dev.boundpermit.decider.internal.store.LedgerReader;
import dev.boundpermit.decider.internal.store.TreeTable;
import dev.boundpermit.decider.internal.tlog.StreamingRoot;
import dev.boundpermit.decider.internal.tlog.TreeHash;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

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

  /** Throws unless the ledger still has this row, which a failover may have lost. */
  static void requireRow(TreeTable tree, long seq, String hash) throws SQLException {
    if (!tree.rowHashes(seq - 1, seq).equals(List.of(hash))) {
      throw DeciderFailure.conflict("the ledger's row " + seq + " changed while it was anchored");
    }
  }

  private static List<String> checkedHashes(DeciderStore store, long after, long last) {
    List<String> stored =
        new ArrayList<>(
            store.read(transaction -> new TreeTable(transaction).rowHashes(after - 1, last)));
    if (stored.size() != last - after + (after == 0 ? 0 : 1)) {
      throw broken("a row between " + after + " and " + last + " is missing");
    }
    ChainHead head = after == 0 ? ChainHead.EMPTY : new ChainHead(after, stored.remove(0));
    for (LedgerRow row : new LedgerReader(store, last).rowsAfter(after, null)) {
      ChainLink link = ChainLink.readHashOnly(row.line());
      String fault = link.faultAfter(head);
      if (fault == null && !link.hash().equals(stored.get((int) (head.count() - after)))) {
        fault = "its hash is not the one in the database's column";
      }
      if (fault != null) {
        throw broken("row " + row.seq() + ": " + fault);
      }
      head = link.head();
    }
    return stored;
  }

  private static DeciderFailure broken(String fault) {
    return DeciderFailure.conflict("the ledger is broken, so it is not anchored: " + fault);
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
            TreeTable tree = new TreeTable(transaction);
            requireRow(tree, after + hashes.size(), hashes.get(hashes.size() - 1));
            tree.add(after / TreeTable.TILE_WIDTH, roots);
            return true;
          });
    }
  }
}
