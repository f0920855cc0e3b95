package dev.boundpermit.decider.internal.tlog;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.text.FormatException;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** The hash of a leaf or of a subtree. Immutable. */
public final class TreeHash {
  private static final int BYTES = 32;
  private static final byte[] LEAF = {0};
  private static final byte[] NODE = {1};

  /** The root of a tree with no leaves. */
  public static final TreeHash EMPTY = new TreeHash(Digests.sha256());

  private final byte[] bytes;

  private TreeHash(byte[] bytes) {
    if (bytes.length != BYTES) {
      throw new FormatException("a hash has " + BYTES + " bytes, not " + bytes.length);
    }
    this.bytes = bytes;
  }

  /** Returns the leaf of the row that has this hash. */
  public static TreeHash leaf(String rowHash) {
    return new TreeHash(Digests.sha256(LEAF, fromHex(rowHash).bytes));
  }

  public static TreeHash node(TreeHash left, TreeHash right) {
    return new TreeHash(Digests.sha256(NODE, left.bytes, right.bytes));
  }

  public static TreeHash fromHex(String text) {
    if (text.length() != 2 * BYTES || !text.chars().allMatch(HexFormat::isHexDigit)) {
      throw new FormatException(quote(text) + " is not a hash of 64 hex digits");
    }
    return new TreeHash(HexFormat.of().parseHex(text));
  }

  public static TreeHash fromBase64(String text) {
    return new TreeHash(NoteText.base64(text));
  }

  public String base64() {
    return Base64.getEncoder().encodeToString(bytes);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof TreeHash that && Arrays.equals(bytes, that.bytes);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(bytes);
  }

  @Override
  public String toString() {
    return base64();
  }
}
