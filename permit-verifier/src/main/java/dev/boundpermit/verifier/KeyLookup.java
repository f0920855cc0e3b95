package dev.boundpermit.verifier;

/** Asks for a presenter's key. The request's signature has not been checked yet. */
public final class KeyLookup extends Presentation {
  private final String thumbprint;

  KeyLookup(Presentation presentation, String thumbprint) {
    super(presentation);
    this.thumbprint = thumbprint;
  }

  /** Returns the permit's {@code cnf.jkt}. The issuer wrote it, and it may be any text. */
  public String thumbprint() {
    return thumbprint;
  }
}
