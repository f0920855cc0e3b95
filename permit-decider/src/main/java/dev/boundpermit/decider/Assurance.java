package dev.boundpermit.decider;

import dev.boundpermit.core.internal.text.Text;

/** What a check of a row rests on, from the worst to the best. */
public enum Assurance {
  /** The row, or the chain up to it, is broken. */
  FAILED,
  /** No signature was produced. The hashes agree, but anyone could have made them. */
  ABSENT,
  /** It is signed by the key that it names itself, which anyone could have put there. */
  SELF_CONSISTENT,
  /** It is signed by a key from outside or, if none was passed in, lies under such a checkpoint. */
  VERIFIED;

  /** Returns its name in output, such as {@code self_consistent}. */
  public String code() {
    return Text.lowerAscii(name());
  }
}
