package dev.boundpermit.decider.internal.ledger;

import dev.boundpermit.core.internal.chain.ChainHead;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.decider.internal.tlog.SignedRoot;
import dev.boundpermit.decider.internal.tlog.StreamingRoot;
import dev.boundpermit.decider.internal.tlog.TreeHash;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Queue;

/** Compares a ledger's rows, as they are read, with anchors that were kept elsewhere. */
final class AnchorComparison {
  private final Queue<SignedRoot> waiting;
  private final StreamingRoot tree = new StreamingRoot();

  AnchorComparison(List<SignedRoot> anchors) {
    waiting =
        new ArrayDeque<>(
            anchors.stream()
                .filter(anchor -> anchor.size() > 0)
                .sorted(Comparator.comparingLong(SignedRoot::size))
                .toList());
  }

  boolean areSignedByOneOf(List<VerificationKey> keys) {
    return waiting.stream().allMatch(anchor -> keys.stream().anyMatch(anchor::isSignedBy));
  }

  /** Takes the next row, and returns whether each anchor that ends with it has the right root. */
  List<Boolean> follow(ChainHead row) {
    List<Boolean> matches = new ArrayList<>();
    if (!waiting.isEmpty()) {
      tree.add(TreeHash.leaf(row.hash()));
    }
    while (!waiting.isEmpty() && waiting.element().size() == row.count()) {
      matches.add(waiting.remove().root().equals(tree.root()));
    }
    return matches;
  }

  /** Returns the size of an anchor that has more rows than were read. */
  Optional<Long> unreached() {
    return Optional.ofNullable(waiting.peek()).map(SignedRoot::size);
  }
}
