package dev.boundpermit.decider;

/** What a check of a row rests on, from the worst to the best. */
public enum Assurance {
  /** The row, or the chain up to it, is broken. */
  FAILED,
  /** No signature was produced. The hashes agree, but anyone could have made them. */
  ABSENT,
  /** It is signed by the key that it names itself, which anyone could have put there. */
  SELF_CONSISTENT,
  /** It holds against a key or a checkpoint that was passed in from outside. */
  VERIFIED;

  /** Returns its name in output, such as {@code self_consistent}. */
  public String code() {
    return Inputs.code(this);
  }
}
