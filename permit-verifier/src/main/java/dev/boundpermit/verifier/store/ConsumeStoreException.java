package dev.boundpermit.verifier.store;

/** A store is down, full or unreadable. The operation may or may not have taken effect. */
public final class ConsumeStoreException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Makes one whose message is for the operator. */
  public ConsumeStoreException(String message) {
    super(message);
  }

  /** Makes one whose message is for the operator, with the failure behind it. */
  public ConsumeStoreException(String message, Throwable cause) {
    super(message, cause);
  }
}
