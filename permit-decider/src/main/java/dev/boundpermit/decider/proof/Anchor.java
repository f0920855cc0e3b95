package dev.boundpermit.decider.proof;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.SavedFiles;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.decider.internal.tlog.SignedRoot;
import java.io.IOException;
import java.nio.file.Path;

/**
 * A signed statement of how many rows a ledger has, and of the root of the Merkle tree over them.
 * Whoever keeps one can later tell whether any of those rows was changed. It is a C2SP checkpoint.
 * Immutable.
 */
public final class Anchor {
  final SignedRoot note;

  private Anchor(SignedRoot note) {
    this.note = note;
  }

  /**
   * Reads an anchor, and does not check who signed it.
   *
   * @throws IllegalArgumentException if the text is not one
   */
  public static Anchor parse(String text) {
    try {
      return new Anchor(SignedRoot.parse(text));
    } catch (FormatException e) {
      throw e.at("not an anchor");
    }
  }

  /** Does what {@link #parse} does, for a file. */
  public static Anchor load(Path file) throws IOException {
    return SavedFiles.parseText(file, SignedRoot.MAX_BYTES, Anchor::parse);
  }

  /** Returns a public key as other readers of signed notes take it, such as Go's {@code sumdb}. */
  public static String verifierKey(String origin, VerificationKey key) {
    return SignedRoot.verifierKey(SignedRoot.checkedOrigin(origin), key);
  }

  /** Returns the ledger's name, such as {@code issuer.example/ledger}. */
  public String origin() {
    return note.origin();
  }

  /** Returns how many rows it covers, from the first. */
  public long size() {
    return note.size();
  }

  /** Returns the tree's root, in base64. */
  public String root() {
    return note.root().base64();
  }

  /** Tells whether this key signed it. */
  public boolean isSignedBy(VerificationKey key) {
    return note.isSignedBy(key);
  }

  /**
   * Returns it as it is saved and published. Write it as UTF-8, with its line endings as they are.
   */
  public String text() {
    return note.text();
  }

  @Override
  public String toString() {
    return "Anchor[" + quote(origin()) + ", " + size() + " rows]";
  }
}
