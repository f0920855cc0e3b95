package dev.boundpermit.verifier;

import dev.boundpermit.core.Response;
import dev.boundpermit.core.internal.text.Text;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A step failed. This request used nothing up. Send {@link #response} to the caller, and keep the
 * rest for the operator: it can show your limits. Its texts are safe to print.
 */
public final class Refused implements Verdict {
  private final Step step;
  private final Reason reason;
  private final String detail;
  private final @Nullable String expected;
  private final @Nullable String found;
  private final @Nullable String signatureBase;
  private final boolean retryable;
  final @Nullable String confirmation;

  Refused(Step step, Reason reason, String detail) {
    this(step, reason, detail, null, null, null, false, null);
  }

  private Refused(
      Step step,
      Reason reason,
      String detail,
      @Nullable String expected,
      @Nullable String found,
      @Nullable String signatureBase,
      boolean retryable,
      @Nullable String confirmation) {
    this.confirmation = confirmation;
    this.step = step;
    this.reason = reason;
    this.detail = detail;
    this.expected = expected;
    this.found = found;
    this.signatureBase = signatureBase;
    this.retryable = retryable;
  }

  Refused comparing(String expected, String found) {
    return new Refused(
        step,
        reason,
        detail,
        Text.printable(expected),
        Text.printable(found),
        signatureBase,
        retryable,
        confirmation);
  }

  Refused withSignatureBase(String base) {
    return new Refused(step, reason, detail, expected, found, base, retryable, confirmation);
  }

  Refused asRetryable() {
    return new Refused(step, reason, detail, expected, found, signatureBase, true, confirmation);
  }

  Refused withConfirmation(String token) {
    return new Refused(step, reason, detail, expected, found, signatureBase, retryable, token);
  }

  /** Returns the first step that failed. */
  public Step step() {
    return step;
  }

  /** Returns why. */
  public Reason reason() {
    return reason;
  }

  /**
   * Tells whether this same request is still being carried out, so that a retry gets its result.
   */
  public boolean retryable() {
    return retryable;
  }

  /** Returns one line on what failed. Its wording may change. */
  public String detail() {
    return detail;
  }

  /** Returns what the step would have accepted, where it compared two things. */
  public Optional<String> expected() {
    return Optional.ofNullable(expected);
  }

  /** Returns what the step found instead. */
  public Optional<String> found() {
    return Optional.ofNullable(found);
  }

  /**
   * Returns the text over which the request's signature had to be made, if step 8 failed and it can
   * be built. It has several lines, and holds the permit and every covered field: do not log it.
   */
  public Optional<String> signatureBase() {
    return Optional.ofNullable(signatureBase);
  }

  /**
   * Returns the answer for the caller: 403, or 409 for a conflict, with the step and the reason.
   * Past step 8 it has a confirmation, if the verifier has a key.
   */
  public Response response() {
    return Answers.confirmed(Problems.of(this), confirmation);
  }

  @Override
  public String toString() {
    return "refused at step "
        + step.number()
        + " ("
        + reason.code()
        + "): "
        + detail
        + (expected == null ? "" : "; expected " + expected + ", found " + found);
  }
}
