package dev.boundpermit.issuer;

/** A status registry could not be read or written. The message is one line, safe to print. */
public final class StatusRegistryException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  StatusRegistryException(String message, Throwable cause) {
    super(message, cause);
  }
}
