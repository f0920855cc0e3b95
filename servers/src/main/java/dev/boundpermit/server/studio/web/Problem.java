package dev.boundpermit.server.studio.web;

import dev.boundpermit.decider.DeciderException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Ends a request with a page that says what is wrong. */
public final class Problem extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final int status;
  private final boolean keepsForm;

  public Problem(int status, String message) {
    this(status, message, false);
  }

  private Problem(int status, String message, boolean keepsForm) {
    super(message, null, false, false);
    this.status = status;
    this.keepsForm = keepsForm;
  }

  /** Returns the same problem, on a page that also shows what was typed. */
  public Problem keepingForm() {
    return new Problem(status, String.valueOf(getMessage()), true);
  }

  boolean keepsForm() {
    return keepsForm;
  }

  public int status() {
    return status;
  }

  public static int statusOf(DeciderException refusal) {
    return switch (refusal.kind()) {
      case NOT_FOUND -> 404;
      case FORBIDDEN -> 403;
      case INVALID -> 422;
      case CONFLICT, NOT_RATIFIED, AWAITS_SECOND_ADMIN -> 409;
      case UNAVAILABLE -> 503;
    };
  }

  /** Returns one of the decider's messages as a sentence. */
  public static String sentence(@Nullable String message) {
    String text = Objects.toString(message, "it has failed");
    // A name keeps its case, and the usual first words are not names.
    String start =
        text.matches(
                "(?s)(a|an|anyone|the|this|that|there|it|its|no|nothing|approval|version|whoever|only) .*")
            ? Character.toUpperCase(text.charAt(0)) + text.substring(1)
            : text;
    return start.endsWith(".") ? start : start + '.';
  }
}
