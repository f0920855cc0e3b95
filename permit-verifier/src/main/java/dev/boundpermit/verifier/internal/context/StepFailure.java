package dev.boundpermit.verifier.internal.context;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.verifier.Dependency;
import dev.boundpermit.verifier.Reason;
import dev.boundpermit.verifier.Step;
import dev.boundpermit.verifier.store.ConsumeStoreException;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * Thrown by the first step that fails. It is plain data, from which the root package builds the
 * verdict. It has no stack trace, so that a refusal is cheap.
 */
public abstract sealed class StepFailure extends Exception {
  private static final long serialVersionUID = 1L;

  /** The step ran, and the request does not pass it. */
  public static final class Refusal extends StepFailure {
    private static final long serialVersionUID = 1L;

    public final Reason reason;
    public final @Nullable String expected;
    public final @Nullable String found;
    public final @Nullable String signatureBase;
    public final boolean retryable;

    private Refusal(
        Step step,
        Reason reason,
        String detail,
        @Nullable String expected,
        @Nullable String found,
        @Nullable String signatureBase,
        boolean retryable) {
      super(step, detail, null);
      this.reason = reason;
      this.expected = expected;
      this.found = found;
      this.signatureBase = signatureBase;
      this.retryable = retryable;
    }

    public Refusal withSignatureBase(String base) {
      return new Refusal(step, reason, detail, expected, found, base, retryable);
    }

    public Refusal asRetryable() {
      return new Refusal(step, reason, detail, expected, found, signatureBase, true);
    }
  }

  /** The step could not run, because something that it needs did not answer. */
  public static final class Unavailable extends StepFailure {
    private static final long serialVersionUID = 1L;

    public final Dependency dependency;

    private Unavailable(
        Step step, Dependency dependency, String detail, @Nullable Throwable cause) {
      super(step, detail, cause);
      this.dependency = dependency;
    }
  }

  public final Step step;

  /** One line for the operator, safe to print. */
  public final String detail;

  private StepFailure(Step step, String detail, @Nullable Throwable cause) {
    super(null, cause, false, false);
    this.step = step;
    this.detail = detail;
  }

  public static Refusal refused(Step step, Reason reason, String detail) {
    return new Refusal(step, reason, detail, null, null, null, false);
  }

  public static Refusal refused(Step step, Reason reason, FormatException fault) {
    return refused(step, reason, Objects.toString(fault.getMessage()));
  }

  public static Refusal refused(
      Step step, Reason reason, String detail, String expected, String found) {
    return new Refusal(
        step, reason, detail, Text.printable(expected), Text.printable(found), null, false);
  }

  public static Unavailable couldNotCheck(Step step, Dependency dependency, String detail) {
    return new Unavailable(step, dependency, detail, null);
  }

  /**
   * Calls the user's code. If that throws anything or returns null, the request is neither refused
   * nor passed: it could not be checked.
   */
  public static <T> T callHook(Step step, Dependency dependency, Callable<T> hook)
      throws Unavailable {
    try {
      return requireNonNull(hook.call(), "it answered null");
    } catch (Throwable thrown) {
      if (thrown instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      throw new Unavailable(step, dependency, describe(thrown), thrown);
    }
  }

  /** Returns an exception as one line that is safe to print. */
  public static String describe(Throwable thrown) {
    String text = thrown instanceof ConsumeStoreException ? thrown.getMessage() : thrown.toString();
    return Text.printable(Objects.toString(text));
  }
}
