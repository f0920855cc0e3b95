package dev.boundpermit.core.audit;

import dev.boundpermit.core.internal.text.Text;

/** What a rule's answer counts for. */
public enum Mode {
  /** It runs, and what it does not allow is refused. */
  ENFORCE,
  /** It runs, and its answer is only logged. */
  OBSERVE,
  /** It does not run. */
  OFF;

  /** Returns the spelling in files, such as {@code observe}. */
  public String code() {
    return Text.lowerAscii(name());
  }
}
