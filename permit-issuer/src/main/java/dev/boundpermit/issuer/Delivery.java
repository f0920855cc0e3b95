package dev.boundpermit.issuer;

import dev.boundpermit.core.Response;
import java.util.Optional;

/** What came of sending a permit, over all attempts. Immutable. */
public final class Delivery {
  /** What the presenter knows. */
  public enum Outcome {
    /** The recipient confirmed that it carried the action out. */
    EFFECTED,
    /**
     * The recipient confirmed that the permit is used up and nothing was done. A new one is safe.
     */
    NOTHING_HAPPENED,
    /**
     * Each attempt was turned away, or made no connection. That says nothing of anyone else's
     * delivery of the permit.
     */
    REFUSED,
    /**
     * It may have been carried out. {@linkplain PermitClient#close Close} the permit before you get
     * a new one.
     */
    UNKNOWN
  }

  private final Outcome outcome;
  private final Answer last;
  private final int attempts;

  Delivery(Outcome outcome, Answer last, int attempts) {
    this.outcome = outcome;
    this.last = last;
    this.attempts = attempts;
  }

  /** Returns what the presenter knows. */
  public Outcome outcome() {
    return outcome;
  }

  /** Returns the last attempt's response, if it got one. No confirmation covers its body. */
  public Optional<Response> response() {
    return Optional.ofNullable(last.response());
  }

  /** Returns that response's confirmation, if it has one that holds. */
  public Optional<Confirmation> confirmation() {
    return Optional.ofNullable(last.confirmation());
  }

  /** Returns how often the request was sent. */
  public int attempts() {
    return attempts;
  }

  /** Returns what the last attempt showed, on one line that is safe to print. */
  public String detail() {
    return last.detail();
  }

  /** Returns one line, safe to print. Its wording may change. */
  @Override
  public String toString() {
    return outcome
        + " after "
        + attempts
        + (attempts == 1 ? " attempt: " : " attempts: ")
        + last.detail();
  }
}
