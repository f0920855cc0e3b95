package dev.boundpermit.core.internal.text;

/** Input that breaks its format. The message is one line, safe to print, and names the cause. */
public final class FormatException extends IllegalArgumentException {
  private static final long serialVersionUID = 1L;

  public FormatException(String message) {
    super(message);
  }

  public FormatException(String message, Throwable cause) {
    super(message, cause);
  }

  /** The message says where the input is wrong. A stack trace would make each refusal expensive. */
  @Override
  @SuppressWarnings("UnsynchronizedOverridesSynchronized") // It changes nothing.
  public Throwable fillInStackTrace() {
    return this;
  }

  /** Returns the same fault with its place, such as a file's name, in front. */
  public FormatException at(String place) {
    return new FormatException(place + ": " + getMessage(), this);
  }
}
