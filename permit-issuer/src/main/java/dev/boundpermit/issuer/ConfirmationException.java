package dev.boundpermit.issuer;

import dev.boundpermit.core.internal.text.Text;

/**
 * A token could not be shown to be the recipient's confirmation of your request. The message is one
 * line, safe to print.
 */
public final class ConfirmationException extends Exception {
  private static final long serialVersionUID = 1L;

  /** The check that failed. Later releases may add more. */
  public enum Fault {
    /** The token does not have the type, algorithm or shape of a confirmation. */
    MALFORMED,
    /** No key is listed for the recipient that it names, so it could not be checked. */
    RECIPIENT_KEYS,
    /** No listed key of that recipient signed it. */
    SIGNATURE_INVALID,
    /** It cites another permit, or none. */
    PERMIT_MISMATCH,
    /** The permit is for another recipient. */
    RECIPIENT_MISMATCH,
    /** It names a request or an action that you did not send. */
    REQUEST_MISMATCH,
    /** Its time is more than 60 s from that attempt. */
    TIME_MISMATCH,
    /** Its outcome is not the one reported. */
    OUTCOME_MISMATCH;

    /** Returns the spelling in vectors, such as {@code request-mismatch}. */
    public String code() {
      return Text.lowerAscii(name()).replace('_', '-');
    }
  }

  private final Fault fault;

  ConfirmationException(Fault fault, String detail) {
    super(fault.code() + ": " + detail);
    this.fault = fault;
  }

  /** Returns the check that failed. */
  public Fault fault() {
    return fault;
  }
}
