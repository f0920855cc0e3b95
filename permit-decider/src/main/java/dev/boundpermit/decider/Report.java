package dev.boundpermit.decider;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What came of a permitted action. Immutable. */
public final class Report {
  /**
   * The money that is held stays spent, unless it is known that nothing happened. If a permit was
   * handed out, only the recipient's confirmation shows that.
   */
  public enum Outcome {
    /** It was done. */
    SUCCESS,
    /** It failed, perhaps after it had an effect. */
    FAILURE,
    /** Nobody knows. */
    TIMEOUT,
    /** It was never tried. With no permit, that releases its money. */
    NOT_ATTEMPTED;

    /** Returns its name on the wire, such as {@code not_attempted}. */
    public String code() {
      return Inputs.code(this);
    }
  }

  final long intent;
  final Outcome outcome;
  final boolean noEffect;
  final @Nullable String payloadJson;
  final @Nullable String error;
  final @Nullable String confirmation;

  private Report(
      long intent,
      Outcome outcome,
      boolean noEffect,
      @Nullable String payloadJson,
      @Nullable String error,
      @Nullable String confirmation) {
    this.intent = intent;
    this.outcome = outcome;
    this.noEffect = noEffect;
    this.payloadJson = payloadJson;
    this.error = error;
    this.confirmation = confirmation;
  }

  /** Reports on the decision that has this {@link Decision#id}. */
  public static Report of(long decisionId, Outcome outcome) {
    return new Report(decisionId, requireNonNull(outcome, "outcome"), false, null, null, null);
  }

  /**
   * Returns this report, saying that a failure had no effect. With no permit, that releases its
   * money.
   */
  public Report withNoEffect() {
    return new Report(intent, outcome, true, payloadJson, error, confirmation);
  }

  /** Returns this report with the action's result, which goes into the ledger. */
  public Report withPayload(Map<String, ? extends @Nullable Object> payload) {
    return new Report(
        intent, outcome, noEffect, Inputs.json("payload", payload), error, confirmation);
  }

  /** Returns this report with what went wrong, which goes into the ledger. */
  public Report withError(String error) {
    return new Report(
        intent, outcome, noEffect, payloadJson, Inputs.text("error", error), confirmation);
  }

  /**
   * Returns this report with the recipient's confirmation, for a policy that has {@code
   * confirmed_by}.
   */
  public Report withConfirmation(String token) {
    return new Report(
        intent, outcome, noEffect, payloadJson, error, requireNonNull(token, "token"));
  }

  boolean claimsNothingHappened() {
    return outcome == Outcome.NOT_ATTEMPTED || (outcome == Outcome.FAILURE && noEffect);
  }
}
