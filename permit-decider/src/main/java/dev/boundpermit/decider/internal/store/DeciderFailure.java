package dev.boundpermit.decider.internal.store;

import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.decider.DeciderException.Kind;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Says why a call was not carried out. The internal packages throw this because the constructor of
 * {@code DeciderException} is not public. {@link DeciderStore} converts it before a user sees it.
 */
public final class DeciderFailure extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final Kind kind;
  private final @Nullable Duration retryAfter;

  public DeciderFailure(Kind kind, String message, @Nullable Throwable cause) {
    this(kind, message, cause, null);
  }

  private DeciderFailure(
      Kind kind, String message, @Nullable Throwable cause, @Nullable Duration retryAfter) {
    super(Text.printable(message), cause);
    this.kind = kind;
    this.retryAfter = retryAfter;
  }

  public static DeciderFailure rateLimited(Duration retryAfter) {
    return new DeciderFailure(
        Kind.UNAVAILABLE,
        "this caller is past the rate limit on what it may store; nothing was recorded, so repeat the call in "
            + retryAfter.toSeconds()
            + " s",
        null,
        retryAfter);
  }

  public static DeciderFailure notFound(String message) {
    return new DeciderFailure(Kind.NOT_FOUND, message, null);
  }

  public static DeciderFailure conflict(String message) {
    return new DeciderFailure(Kind.CONFLICT, message, null);
  }

  public static DeciderFailure forbidden(String message) {
    return new DeciderFailure(Kind.FORBIDDEN, message, null);
  }

  static DeciderFailure unavailable(String message, @Nullable Throwable cause) {
    return new DeciderFailure(Kind.UNAVAILABLE, message, cause);
  }

  public Kind kind() {
    return kind;
  }

  /** Returns how long to wait, or null unless the caller is past its rate limit. */
  public @Nullable Duration retryAfter() {
    return retryAfter;
  }
}
