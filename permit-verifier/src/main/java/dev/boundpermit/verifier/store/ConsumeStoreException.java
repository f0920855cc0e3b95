package dev.boundpermit.verifier.store;

/** A store is down, full or unreadable. The operation may or may not have taken effect. */
public final class ConsumeStoreException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Creates an exception whose message is for the operator. */
  public ConsumeStoreException(String message) {
    super(message);
  }

  /** Creates an exception whose message is for the operator, with its cause. */
  public ConsumeStoreException(String message, Throwable cause) {
    super(message, cause);
  }
}
