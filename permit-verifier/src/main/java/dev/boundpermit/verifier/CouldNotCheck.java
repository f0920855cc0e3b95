package dev.boundpermit.verifier;

import dev.boundpermit.core.Response;
import dev.boundpermit.verifier.internal.context.StepFailure;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The verifier could not decide, because something that it needs did not answer. Do not act. Send
 * {@link #response}, and the caller may try again.
 *
 * <p>The permit is normally not used up. It is used up if the store wrote the reservation but its
 * answer was late or lost, or if the audit log then failed to take the request's event. In those
 * cases the action is never carried out, and the verifier records "nothing done" as soon as it can.
 */
public final class CouldNotCheck implements Verdict {
  private final @Nullable Step step;
  private final Dependency dependency;
  private final String detail;
  private final @Nullable Throwable cause;
  final @Nullable String confirmation;

  CouldNotCheck(StepFailure.Unavailable failure, @Nullable String confirmation) {
    this(failure.step, failure.dependency, failure.detail, failure.getCause(), confirmation);
  }

  /** The verifier itself failed, outside any call to a dependency. */
  CouldNotCheck(Throwable unforeseen) {
    this(null, Dependency.INTERNAL, unforeseen.getClass().getName(), unforeseen, null);
  }

  private CouldNotCheck(
      @Nullable Step step,
      Dependency dependency,
      String detail,
      @Nullable Throwable cause,
      @Nullable String confirmation) {
    this.confirmation = confirmation;
    this.step = step;
    this.dependency = dependency;
    this.detail = detail;
    this.cause = cause;
  }

  /** Returns the step that needed the dependency; empty for {@link Dependency#INTERNAL}. */
  public Optional<Step> step() {
    return Optional.ofNullable(step);
  }

  /** Returns what did not answer. */
  public Dependency dependency() {
    return dependency;
  }

  /** Returns one line for the operator, safe to print. Its wording may change. */
  public String detail() {
    return detail;
  }

  /** Returns what was thrown, for the operator's log. */
  public Optional<Throwable> cause() {
    return Optional.ofNullable(cause);
  }

  /** Returns the answer for the caller: 503 with {@code Retry-After}, naming the dependency. */
  public Response response() {
    return ConfirmedResponses.confirmed(ProblemResponses.of(this), confirmation);
  }

  @Override
  public String toString() {
    return "could not check (" + dependency.code() + "): " + detail;
  }
}
