package dev.boundpermit.decider;

import dev.boundpermit.core.internal.text.Text;

/** How far a row of the ledger can be trusted after a check, from the worst level to the best. */
public enum Assurance {
  /** The row, or the chain up to it, is broken. */
  FAILED,
  /** The row is not signed. Its hashes are correct, but anyone could have computed them. */
  ABSENT,
  /**
   * The row is signed, but only by a key that the row itself names. Anyone could have put that key
   * there.
   */
  SELF_CONSISTENT,
  /**
   * The row is signed by a key that you gave to the verifier. If you gave no keys, it is covered by
   * a checkpoint that you gave.
   */
  VERIFIED;

  /** Returns its name in output, such as {@code self_consistent}. */
  public String code() {
    return Text.lowerAscii(name());
  }
}
