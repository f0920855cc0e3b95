package dev.boundpermit.decider.internal.tlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.text.Text;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The proof that one row is under an anchor, as a C2SP tlog-proof.
 *
 * @param row the row's line, which the format calls {@code extra}, or null if it has none
 */
public record InclusionProof(
    @Nullable String row, long index, List<TreeHash> path, SignedRoot anchor) {
  public static final String FIRST_LINE = "c2sp.org/tlog-proof@v1";

  private static final String EXTRA = "extra ";
  private static final String INDEX = "index ";

  public static InclusionProof parse(String saved) {
    List<String> lines =
        NoteText.linesAndRest(NoteText.after(FIRST_LINE + '\n', NoteText.saved(saved)), 2);
    SignedRoot anchor = SignedRoot.parse(lines.remove(lines.size() - 1));
    String row =
        lines.size() > 1 && lines.get(0).startsWith(EXTRA)
            ? Text.utf8(NoteText.base64(NoteText.after(EXTRA, lines.remove(0)))).toString()
            : null;
    long index = NoteText.number(NoteText.after(INDEX, lines.remove(0)));
    return new InclusionProof(
        row, index, lines.stream().map(TreeHash::fromBase64).toList(), anchor);
  }

  /** Tells whether the path leads from the row with this hash to the anchor's root. */
  public boolean holdsFor(String rowHash) {
    return MerkleProofs.rootOf(TreeHash.leaf(rowHash), index, anchor.size(), path)
        .equals(Optional.of(anchor.root()));
  }

  public String text() {
    return FIRST_LINE
        + '\n'
        + (row == null
            ? ""
            : EXTRA + Base64.getEncoder().encodeToString(row.getBytes(UTF_8)) + '\n')
        + INDEX
        + index
        + '\n'
        + NoteText.lines(path)
        + '\n'
        + anchor.text();
  }
}
