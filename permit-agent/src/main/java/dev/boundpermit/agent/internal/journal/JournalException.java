package dev.boundpermit.agent.internal.journal;

import org.jspecify.annotations.Nullable;

/** The journal could not be read or written. */
public final class JournalException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  JournalException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
