package dev.boundpermit.decider.internal.tlog;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class MerkleTreeTest {
  private static List<TreeHash> leaves(int count) {
    return IntStream.range(0, count).mapToObj(i -> TreeHash.leaf("%064x".formatted(i))).toList();
  }

  /** The definition in RFC 6962, with no shortcut. */
  private static TreeHash rootOf(List<TreeHash> leaves) {
    int left = 1;
    while (2 * left < leaves.size()) {
      left *= 2;
    }
    return leaves.size() == 1
        ? leaves.get(0)
        : TreeHash.node(
            rootOf(leaves.subList(0, left)), rootOf(leaves.subList(left, leaves.size())));
  }

  private static MerkleTree<RuntimeException> tree(List<TreeHash> leaves) {
    return new MerkleTree<>(
        (height, index) ->
            rootOf(leaves.subList((int) index << height, (int) (index + 1) << height)));
  }

  private static TreeHash flipped(TreeHash hash, int bit) {
    byte[] bytes = Base64.getDecoder().decode(hash.base64());
    bytes[bit / 8] ^= (byte) (1 << bit % 8);
    return TreeHash.fromBase64(Base64.getEncoder().encodeToString(bytes));
  }

  /** Each hash with a bit changed, each hash left out, and one more at either end. */
  private static List<List<TreeHash>> damaged(List<TreeHash> proof, int bit) {
    List<List<TreeHash>> all = new ArrayList<>();
    for (int i = 0; i < proof.size(); i++) {
      List<TreeHash> changed = new ArrayList<>(proof);
      changed.set(i, flipped(proof.get(i), bit));
      List<TreeHash> shorter = new ArrayList<>(proof);
      shorter.remove(i);
      all.addAll(List.of(changed, shorter));
    }
    for (int end : List.of(0, proof.size())) {
      List<TreeHash> longer = new ArrayList<>(proof);
      longer.add(end, TreeHash.EMPTY);
      all.add(longer);
    }
    return all;
  }

  @Property(seed = "18", tries = 300)
  void aPathHoldsForItsOwnLeafAndNoOther(
      @ForAll @IntRange(min = 1, max = 600) int size,
      @ForAll @IntRange(max = 100_000) int draw,
      @ForAll @IntRange(max = 255) int bit) {
    List<TreeHash> leaves = leaves(size);
    int index = draw % size;
    TreeHash leaf = leaves.get(index);
    Optional<TreeHash> root = Optional.of(rootOf(leaves));
    List<TreeHash> path = tree(leaves).inclusion(index, size);
    StreamingRoot streamed = new StreamingRoot();
    leaves.forEach(streamed::add);

    assertThat(root).contains(tree(leaves).root(size)).contains(streamed.root());
    assertThat(MerkleProofs.rootOf(leaf, index, size, path)).isEqualTo(root);
    assertThat(MerkleProofs.rootOf(flipped(leaf, bit), index, size, path)).isNotEqualTo(root);
    assertThat(damaged(path, bit))
        .noneMatch(other -> MerkleProofs.rootOf(leaf, index, size, other).equals(root));
    assertThat(IntStream.rangeClosed(-1, size).filter(other -> other != index))
        .noneMatch(other -> MerkleProofs.rootOf(leaf, other, size, path).equals(root));
  }

  @Property(seed = "18", tries = 300)
  void onlyATreeThatGrewIsConsistent(
      @ForAll @IntRange(min = 1, max = 600) int size,
      @ForAll @IntRange(max = 100_000) int draw,
      @ForAll @IntRange(max = 255) int bit) {
    List<TreeHash> leaves = leaves(size);
    int old = 1 + draw % size;
    TreeHash oldRoot = rootOf(leaves.subList(0, old));
    TreeHash root = rootOf(leaves);
    List<TreeHash> proof = tree(leaves).consistency(old, size);
    List<TreeHash> rewritten = new ArrayList<>(leaves);
    rewritten.set(bit % old, TreeHash.EMPTY);

    assertThat(MerkleProofs.isConsistent(old, oldRoot, size, root, proof)).isTrue();
    assertThat(MerkleProofs.isConsistent(old, flipped(oldRoot, bit), size, root, proof)).isFalse();
    assertThat(MerkleProofs.isConsistent(old, oldRoot, size, flipped(root, bit), proof)).isFalse();
    assertThat(MerkleProofs.isConsistent(size + 1, root, size, root, List.of())).isFalse();
    assertThat(damaged(proof, bit))
        .noneMatch(other -> MerkleProofs.isConsistent(old, oldRoot, size, root, other));
    assertThat(
            MerkleProofs.isConsistent(
                old, oldRoot, size, rootOf(rewritten), tree(rewritten).consistency(old, size)))
        .isFalse();
  }
}
