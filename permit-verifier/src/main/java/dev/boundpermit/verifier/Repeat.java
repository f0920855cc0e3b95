package dev.boundpermit.verifier;

import dev.boundpermit.core.Response;
import dev.boundpermit.verifier.store.Completion;

/**
 * The same request was verified and completed before. Do not act again: send {@link #response},
 * which is the stored one.
 */
public final class Repeat implements Verdict {
  private final Permit permit;
  private final Completion completion;

  Repeat(Permit permit, Completion completion) {
    this.permit = permit;
    this.completion = completion;
  }

  /** Returns the permit. */
  public Permit permit() {
    return permit;
  }

  /** Returns what was stored the first time. */
  public Completion completion() {
    return completion;
  }

  /**
   * Returns the stored response and confirmation. If the body was not kept, the field {@code
   * AADP-Body-Omitted} says so.
   */
  public Response response() {
    return ConfirmedResponses.repeating(completion);
  }

  @Override
  public String toString() {
    return "repeat";
  }
}
