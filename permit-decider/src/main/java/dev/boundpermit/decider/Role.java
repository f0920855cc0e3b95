package dev.boundpermit.decider;

import dev.boundpermit.core.internal.text.Text;

/** What a {@link Principal} may do. */
public enum Role {
  /** An agent, which asks for decisions and reports their outcomes. */
  DECIDE,
  /** A person who grants and denies proposals. */
  APPROVE,
  /** A person who runs the decider, and may also approve. */
  ADMIN,
  /** Someone who only reads. */
  AUDIT;

  /** Tells whether this role may grant and deny proposals. */
  public boolean mayApprove() {
    return this == APPROVE || this == ADMIN;
  }

  /** Returns its name on the wire, such as {@code approve}. */
  public String code() {
    return Text.lowerAscii(name());
  }
}
