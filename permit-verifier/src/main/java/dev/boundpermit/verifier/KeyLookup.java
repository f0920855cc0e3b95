package dev.boundpermit.verifier;

import dev.boundpermit.verifier.internal.context.PresentedPermit;

/** Asks for a presenter's key. The request's signature has not been checked yet. */
public final class KeyLookup extends Presentation {
  private final String thumbprint;

  KeyLookup(PresentedPermit presented, String thumbprint) {
    super(presented);
    this.thumbprint = thumbprint;
  }

  /** Returns the permit's {@code cnf.jkt}. The issuer wrote it, and it may be any text. */
  public String thumbprint() {
    return thumbprint;
  }
}
