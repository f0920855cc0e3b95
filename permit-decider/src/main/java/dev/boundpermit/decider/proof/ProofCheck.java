package dev.boundpermit.decider.proof;

import dev.boundpermit.core.internal.text.Text;

/**
 * One thing that was checked.
 *
 * @param name a fixed word for it, such as {@code anchor} or {@code permit_digest}
 * @param detail what it shows and what that rests on, or what is wrong, in sentences
 */
public record ProofCheck(String name, Result result, String detail) {
  /** How a check came out, from the worst to the best. */
  public enum Result {
    /** Something is wrong. */
    FAILED,
    /** No anchor covers it yet. */
    ABSENT,
    /** It holds, but rests on a key or an anchor that only the file itself names. */
    SELF_CONSISTENT,
    /** It holds, and rests on a key or an anchor that you brought. */
    VERIFIED,
    /** The evidence makes no such claim. This does not weaken the other checks. */
    NOT_PROVEN;

    /** Returns its name in output, such as {@code not_proven}. */
    public String code() {
      return Text.lowerAscii(name());
    }
  }
}
