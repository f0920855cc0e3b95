package dev.boundpermit.decider.internal.tlog;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/**
 * Computes roots and proofs from the hashes of complete subtrees, of which each needs only a few.
 * {@link MerkleProofs} checks them. Leaves are numbered from 0.
 */
public record MerkleTree<E extends Exception>(Subtrees<E> subtrees) {
  /** Where the hashes are kept. */
  public interface Subtrees<E extends Exception> {
    /** Returns the root over the {@code index}th run of 2^{@code height} leaves. */
    TreeHash hash(int height, long index) throws E;
  }

  /** Returns how many of a tree's leaves, which are at least two, are in its left half. */
  static long leftSize(long size) {
    return Long.highestOneBit(size - 1);
  }

  public TreeHash root(long size) throws E {
    return size == 0 ? TreeHash.EMPTY : root(0, size);
  }

  private TreeHash root(long first, long size) throws E {
    if (Long.bitCount(size) == 1) {
      return subtrees.hash(Long.numberOfTrailingZeros(size), first / size);
    }
    long left = leftSize(size);
    return TreeHash.node(root(first, left), root(first + left, size - left));
  }

  /** Returns the siblings on the way from a leaf up to the root. */
  public List<TreeHash> inclusion(long index, long size) throws E {
    return siblings(index + 1, size, false);
  }

  /** Returns the proof that the tree of {@code size} leaves begins with the older one. */
  public List<TreeHash> consistency(long oldSize, long size) throws E {
    return oldSize == 0 ? List.of() : siblings(oldSize, size, true);
  }

  /**
   * Walks down toward the leaf before {@code end}. A consistency proof stops at the first subtree
   * that ends there, and includes its root unless that is the old tree's own.
   */
  private List<TreeHash> siblings(long end, long size, boolean isConsistency) throws E {
    Deque<TreeHash> path = new ArrayDeque<>();
    long first = 0;
    long count = size;
    while (isConsistency ? first + count > end : count > 1) {
      long left = leftSize(count);
      if (end <= first + left) {
        path.push(root(first + left, count - left));
        count = left;
      } else {
        path.push(root(first, left));
        first += left;
        count -= left;
      }
    }
    if (isConsistency && first > 0) {
      path.push(root(first, count));
    }
    return List.copyOf(path);
  }
}
