package dev.boundpermit.core.key;

import dev.boundpermit.core.internal.text.Text;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Signer} failed, did not answer in time, or signed with another key than its own. A later
 * attempt may succeed. The message is one line, safe to print.
 */
public final class SigningException extends IllegalStateException {
  private static final long serialVersionUID = 1L;

  /** Makes one that says why nothing was signed. */
  public SigningException(String message, @Nullable Throwable cause) {
    super(Text.printable(message), cause);
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
