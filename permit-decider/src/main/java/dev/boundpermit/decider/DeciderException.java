package dev.boundpermit.decider;

import dev.boundpermit.core.internal.text.Text;
import org.jspecify.annotations.Nullable;

/** A call that was not carried out. The message is one line, safe to print. */
public final class DeciderException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Why. There may be more in a later release. */
  public enum Kind {
    /** There is no such intent or version, or it is not this caller's to report. */
    NOT_FOUND,
    /** It clashes with what has happened, as a request id that was used for another action does. */
    CONFLICT,
    /** What was brought does not hold, such as a confirmation. */
    INVALID,
    /** The policies that it was opened with are not those in force. */
    NOT_RATIFIED,
    /** The database failed. The call may have been recorded: repeat it with the same request id. */
    UNAVAILABLE
  }

  private final Kind kind;

  DeciderException(Kind kind, String message, @Nullable Throwable cause) {
    super(Text.printable(message), cause);
    this.kind = kind;
  }

  static DeciderException notFound(String message) {
    return new DeciderException(Kind.NOT_FOUND, message, null);
  }

  static DeciderException conflict(String message) {
    return new DeciderException(Kind.CONFLICT, message, null);
  }

  static DeciderException unavailable(String message, @Nullable Throwable cause) {
    return new DeciderException(Kind.UNAVAILABLE, message, cause);
  }

  /** Returns why. */
  public Kind kind() {
    return kind;
  }
}
