package dev.boundpermit.verifier;

import dev.boundpermit.core.Response;
import dev.boundpermit.verifier.internal.context.StepFailure;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The request failed a step, and used nothing up. Send {@link #response} to the caller. Keep the
 * details for the operator, because they can reveal your limits. Its texts are safe to print.
 */
public final class Refused implements Verdict {
  private final StepFailure.Refusal refusal;
  final @Nullable String confirmation;

  Refused(StepFailure.Refusal refusal, @Nullable String confirmation) {
    this.refusal = refusal;
    this.confirmation = confirmation;
  }

  /** Returns the first step that failed. */
  public Step step() {
    return refusal.step;
  }

  /** Returns why. */
  public Reason reason() {
    return refusal.reason;
  }

  /**
   * Tells whether this same request is still being carried out, so that a retry gets its result.
   */
  public boolean retryable() {
    return refusal.retryable;
  }

  /** Returns one line on what failed. Its wording may change. */
  public String detail() {
    return refusal.detail;
  }

  /** Returns what the step would have accepted, where it compared two things. */
  public Optional<String> expected() {
    return Optional.ofNullable(refusal.expected);
  }

  /** Returns what the step found instead. */
  public Optional<String> found() {
    return Optional.ofNullable(refusal.found);
  }

  /**
   * Returns the text over which the request's signature had to be made, if step 8 failed and it can
   * be built. It has several lines, and holds the permit and every covered field: do not log it.
   */
  public Optional<String> signatureBase() {
    return Optional.ofNullable(refusal.signatureBase);
  }

  /**
   * Returns the answer for the caller: 403, or 409 for a conflict, with the step and the reason.
   * Past step 8 it has a confirmation, if the verifier has a key.
   */
  public Response response() {
    return ConfirmedResponses.confirmed(ProblemResponses.of(this), confirmation);
  }

  @Override
  public String toString() {
    return "refused at step "
        + step().number()
        + " ("
        + reason().code()
        + "): "
        + detail()
        + (refusal.expected == null
            ? ""
            : "; expected " + refusal.expected + ", found " + refusal.found);
  }
}
