package dev.boundpermit.decider.internal.tlog;

/** The root of a tree whose leaves come one by one. It keeps one hash for each height. */
public final class StreamingRoot {
  private final TreeHash[] lastAtHeight = new TreeHash[Long.SIZE];
  private long size;

  public void add(TreeHash leaf) {
    TreeHash subtree = leaf;
    int height = 0;
    for (; (size >> height & 1) == 1; height++) {
      subtree = TreeHash.node(lastAtHeight[height], subtree);
    }
    lastAtHeight[height] = subtree;
    size++;
  }

  public TreeHash root() {
    return new MerkleTree<RuntimeException>((height, index) -> lastAtHeight[height]).root(size);
  }
}
