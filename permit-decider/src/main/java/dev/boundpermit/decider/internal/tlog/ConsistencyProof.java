package dev.boundpermit.decider.internal.tlog;

import java.util.List;

/**
 * The proof that an anchor's tree begins with an older one, as the body of a C2SP witness's {@code
 * add-checkpoint}.
 */
public record ConsistencyProof(long oldSize, List<TreeHash> hashes, SignedRoot anchor) {
  public static final String START = "old ";

  public static ConsistencyProof parse(String saved) {
    List<String> lines = NoteText.linesAndRest(NoteText.saved(saved), 1);
    SignedRoot anchor = SignedRoot.parse(lines.remove(lines.size() - 1));
    long oldSize = NoteText.number(NoteText.after(START, lines.remove(0)));
    return new ConsistencyProof(oldSize, lines.stream().map(TreeHash::fromBase64).toList(), anchor);
  }

  public boolean holdsFor(TreeHash oldRoot) {
    return MerkleProofs.isConsistent(oldSize, oldRoot, anchor.size(), anchor.root(), hashes);
  }

  public String text() {
    return START + oldSize + '\n' + NoteText.lines(hashes) + '\n' + anchor.text();
  }
}
