package dev.boundpermit.decider.internal.anchor;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.chain.ChainLink;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.store.DeciderFailure;
import dev.boundpermit.decider.internal.store.DeciderTransaction;
import dev.boundpermit.decider.internal.store.TreeTable;
import dev.boundpermit.decider.internal.tlog.ConsistencyProof;
import dev.boundpermit.decider.internal.tlog.InclusionProof;
import dev.boundpermit.decider.internal.tlog.MerkleTree;
import dev.boundpermit.decider.internal.tlog.SignedRoot;
import java.sql.SQLException;
import java.util.Optional;

/** Makes proofs under an anchor. It checks each one, so that it hands out none that fails. */
public record Prover(DeciderTransaction transaction, SignedRoot anchor) {
  /** Returns the proof of a row, or nothing if the row is newer than the anchor. */
  public Optional<InclusionProof> row(long seq) throws SQLException {
    TreeTable tree = anchoredTree();
    LedgerRow row = existing(transaction, seq);
    if (seq > anchor.size()) {
      return Optional.empty();
    }
    InclusionProof proof =
        new InclusionProof(
            row.line(), seq - 1, tree.tree().inclusion(seq - 1, anchor.size()), anchor);
    ChainLink link = ChainLink.readHashOnly(row.line());
    if (link.fault() != null || !proof.holdsFor(link.hash())) {
      throw DeciderFailure.conflict(
          "row " + seq + " has no proof: it, or a row near it, was changed after it was anchored");
    }
    return Optional.of(proof);
  }

  public ConsistencyProof since(SignedRoot old) throws SQLException {
    if (!old.origin().equals(anchor.origin())) {
      throw DeciderFailure.conflict(
          "the anchors have different origins, "
              + quote(old.origin())
              + " and "
              + quote(anchor.origin()));
    }
    ConsistencyProof proof = since(old.size());
    if (!proof.holdsFor(old.root())) {
      throw DeciderFailure.conflict(
          "there is no consistency proof: the ledger's first "
              + old.size()
              + " rows are not those of the old anchor");
    }
    return proof;
  }

  public ConsistencyProof since(long oldSize) throws SQLException {
    if (oldSize < 0 || oldSize > anchor.size()) {
      throw DeciderFailure.conflict(
          "there is no consistency proof from "
              + oldSize
              + " rows to an anchor of "
              + anchor.size()
              + ": the anchors are swapped, or the ledger was cut");
    }
    MerkleTree<SQLException> tree = anchoredTree().tree();
    ConsistencyProof proof =
        new ConsistencyProof(oldSize, tree.consistency(oldSize, anchor.size()), anchor);
    if (!proof.holdsFor(tree.root(oldSize))) {
      throw DeciderFailure.conflict(
          "there is no consistency proof: a row near "
              + oldSize
              + " was changed after it was anchored");
    }
    return proof;
  }

  static LedgerRow existing(DeciderTransaction transaction, long seq) throws SQLException {
    return transaction
        .find(seq)
        .orElseThrow(
            () ->
                seq > 0 && seq < transaction.head().count()
                    ? DeciderFailure.conflict("the ledger's row " + seq + " is missing")
                    : DeciderFailure.notFound("the ledger has no row " + seq));
  }

  TreeTable anchoredTree() throws SQLException {
    TreeTable tree = new TreeTable(transaction);
    if (!tree.beginsWith(anchor)) {
      throw DeciderFailure.conflict(
          "the ledger does not have the "
              + anchor.size()
              + " rows of the anchor: it was cut or rewritten, or the anchor is another ledger's");
    }
    return tree;
  }
}
