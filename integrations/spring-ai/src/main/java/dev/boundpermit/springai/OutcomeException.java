package dev.boundpermit.springai;

import dev.boundpermit.agent.Outcome;

/**
 * A call gave no answer of the tool's own, as when it is denied, waits for a person, or is in
 * doubt. It is the cause of a {@code ToolExecutionException}. Spring AI gives its message to the
 * model, unless you have set it to throw instead.
 */
public final class OutcomeException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final transient Outcome outcome;

  OutcomeException(Outcome outcome) {
    super(outcome.message(), outcome.exception().orElse(null));
    this.outcome = outcome;
  }

  /** Returns what came of the call. */
  public Outcome outcome() {
    return outcome;
  }
}
