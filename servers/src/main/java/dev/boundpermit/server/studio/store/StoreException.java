package dev.boundpermit.server.studio.store;

/** The Studio's own database has failed. */
public final class StoreException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  StoreException(String message, Throwable cause) {
    super("the Studio's store: " + message.lines().findFirst().orElse(""), cause);
  }
}
