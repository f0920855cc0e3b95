package dev.boundpermit.decider.internal.store;

import dev.boundpermit.core.internal.sql.Sql;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.decider.internal.tlog.MerkleProofs;
import dev.boundpermit.decider.internal.tlog.MerkleTree;
import dev.boundpermit.decider.internal.tlog.SignedRoot;
import dev.boundpermit.decider.internal.tlog.TreeHash;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * The ledger's Merkle tree. Its leaves are the ledger's own hashes, and a table holds every fourth
 * height above them, so a proof reads a few tiles, which are runs of 16 hashes. A hash that is not
 * stored is computed from those below it. Use an instance for one call.
 */
public final class TreeTable implements MerkleTree.Subtrees<SQLException> {
  private static final int TILE_HEIGHT = 4;
  public static final int TILE_WIDTH = 1 << TILE_HEIGHT;
  private static final int MOST_TILES_KEPT = 64;

  private record Place(int level, long tile) {}

  private final DeciderTransaction transaction;
  private final Map<Place, Map<Long, TreeHash>> tiles = new HashMap<>();

  public TreeTable(DeciderTransaction transaction) {
    this.transaction = transaction;
  }

  public MerkleTree<SQLException> tree() {
    return new MerkleTree<>(this);
  }

  /**
   * Tells whether the ledger begins with an anchor's rows. It starts from the last of those rows as
   * the ledger has it, whose hash covers all before it, so a ledger that was rewritten does not
   * pass on the strength of stored hashes.
   */
  public boolean beginsWith(SignedRoot anchor) throws SQLException {
    long size = anchor.size();
    if (size == 0 || size > transaction.head().count()) {
      return size == 0 && anchor.root().equals(TreeHash.EMPTY);
    }
    return MerkleProofs.rootOf(hash(0, size - 1), size - 1, size, tree().inclusion(size - 1, size))
        .equals(Optional.of(anchor.root()));
  }

  /** Returns how many rows the stored hashes cover. */
  public long covered() throws SQLException {
    return transaction.formatVersion() < Migrations.WITH_ANCHORS
        ? 0
        : TILE_WIDTH
            * transaction
                .sql()
                .first(
                    "SELECT max(place) + 1 FROM boundpermit_tree WHERE level = 1",
                    row -> row.getLong(1))
                .orElseThrow();
  }

  /** Returns the hashes of the rows after one row, up to another, as their column has them. */
  public List<String> rowHashes(long after, long last) throws SQLException {
    return transaction
        .sql()
        .list(
            "SELECT hash FROM boundpermit_ledger WHERE seq > ? AND seq <= ? ORDER BY seq",
            row -> row.getString(1),
            after,
            last);
  }

  /** Stores the roots of the next runs of 16 rows, and the hashes above that they complete. */
  public void add(long first, List<TreeHash> roots) throws SQLException {
    List<TreeHash> hashes = roots;
    long from = first;
    for (int level = 1; !hashes.isEmpty(); level++) {
      insert(level, from, hashes);
      tiles.clear();
      long end = (from + hashes.size()) / TILE_WIDTH;
      from /= TILE_WIDTH;
      hashes = new ArrayList<>();
      for (long place = from; place < end; place++) {
        hashes.add(fromChildren((level + 1) * TILE_HEIGHT, place));
      }
    }
  }

  private void insert(int level, long first, List<TreeHash> hashes) throws SQLException {
    // Few different statements, since SQLite keeps each one prepared.
    for (int i = 0; i < hashes.size(); ) {
      int count = hashes.size() - i >= TILE_WIDTH ? TILE_WIDTH : 1;
      List<Object> values = new ArrayList<>();
      for (int end = i + count; i < end; i++) {
        values.addAll(List.of(level, first + i, hashes.get(i).base64()));
      }
      transaction.change(
          "INSERT INTO boundpermit_tree VALUES "
              + String.join(", ", Collections.nCopies(count, "(?, ?, ?)"))
              + " ON CONFLICT DO NOTHING",
          values.toArray());
    }
  }

  public void clear() throws SQLException {
    transaction.change("DELETE FROM boundpermit_tree");
  }

  @Override
  public TreeHash hash(int height, long index) throws SQLException {
    TreeHash stored =
        height % TILE_HEIGHT == 0
            ? tile(new Place(height / TILE_HEIGHT, index / TILE_WIDTH)).get(index)
            : null;
    if (stored == null && height == 0) {
      throw DeciderFailure.conflict("the ledger's row " + (index + 1) + " is missing");
    }
    return stored == null ? fromChildren(height, index) : stored;
  }

  private TreeHash fromChildren(int height, long index) throws SQLException {
    return TreeHash.node(hash(height - 1, 2 * index), hash(height - 1, 2 * index + 1));
  }

  private Map<Long, TreeHash> tile(Place place) throws SQLException {
    Map<Long, TreeHash> tile = tiles.get(place);
    if (tile == null) {
      if (tiles.size() >= MOST_TILES_KEPT) {
        tiles.clear();
      }
      tile = read(place.level(), place.tile() * TILE_WIDTH);
      tiles.put(place, tile);
    }
    return tile;
  }

  private Map<Long, TreeHash> read(int level, long first) throws SQLException {
    if (level > 0 && transaction.formatVersion() < Migrations.WITH_ANCHORS) {
      return Map.of();
    }
    Sql sql = transaction.sql();
    try {
      List<Map.Entry<Long, TreeHash>> hashes =
          level == 0
              ? sql.list(
                  "SELECT seq - 1, hash FROM boundpermit_ledger WHERE seq > ? AND seq <= ?",
                  row -> Map.entry(row.getLong(1), TreeHash.leaf(row.getString(2))),
                  first,
                  first + TILE_WIDTH)
              : sql.list(
                  "SELECT place, hash FROM boundpermit_tree WHERE level = ? AND place >= ? AND place < ?",
                  row -> Map.entry(row.getLong(1), TreeHash.fromBase64(row.getString(2))),
                  level,
                  first,
                  first + TILE_WIDTH);
      return hashes.stream().collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    } catch (FormatException e) {
      throw DeciderFailure.conflict("a stored hash of the ledger is damaged: " + e.getMessage());
    }
  }
}
