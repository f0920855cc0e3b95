package dev.boundpermit.decider.internal.tlog;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Checks the proofs that {@link MerkleTree} makes. */
public final class MerkleProofs {
  private record Roots(TreeHash old, TreeHash now) {}

  private MerkleProofs() {}

  /** Returns the root to which a path leads, or nothing if it cannot be this leaf's path. */
  public static Optional<TreeHash> rootOf(
      TreeHash leaf, long index, long size, List<TreeHash> path) {
    if (index < 0 || index >= size || path.isEmpty() != (size == 1)) {
      return Optional.empty();
    } else if (size == 1) {
      return Optional.of(leaf);
    }
    long left = MerkleTree.leftSize(size);
    TreeHash sibling = path.get(path.size() - 1);
    List<TreeHash> below = path.subList(0, path.size() - 1);
    return index < left
        ? rootOf(leaf, index, left, below).map(own -> TreeHash.node(own, sibling))
        : rootOf(leaf, index - left, size - left, below).map(own -> TreeHash.node(sibling, own));
  }

  /** Tells whether the proof shows that the second tree begins with the first. */
  public static boolean isConsistent(
      long oldSize, TreeHash oldRoot, long size, TreeHash root, List<TreeHash> proof) {
    if (oldSize == 0) {
      return proof.isEmpty()
          && oldRoot.equals(TreeHash.EMPTY)
          && (size > 0 || root.equals(oldRoot));
    }
    return oldSize <= size
        && roots(oldSize, size, oldRoot, proof).equals(Optional.of(new Roots(oldRoot, root)));
  }

  /**
   * @param known the root of the old leaves of this subtree, if they are the whole old tree
   */
  private static Optional<Roots> roots(
      long oldSize, long size, @Nullable TreeHash known, List<TreeHash> proof) {
    if (oldSize == size) {
      return proof.size() == (known == null ? 1 : 0)
          ? Optional.of(known == null ? proof.get(0) : known).map(root -> new Roots(root, root))
          : Optional.empty();
    } else if (proof.isEmpty()) {
      return Optional.empty();
    }
    long left = MerkleTree.leftSize(size);
    TreeHash sibling = proof.get(proof.size() - 1);
    List<TreeHash> below = proof.subList(0, proof.size() - 1);
    return oldSize <= left
        ? roots(oldSize, left, known, below)
            .map(own -> new Roots(own.old(), TreeHash.node(own.now(), sibling)))
        : roots(oldSize - left, size - left, null, below)
            .map(
                own ->
                    new Roots(
                        TreeHash.node(sibling, own.old()), TreeHash.node(sibling, own.now())));
  }
}
