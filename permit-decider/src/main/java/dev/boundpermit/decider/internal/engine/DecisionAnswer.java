package dev.boundpermit.decider.internal.engine;

import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.Reason;
import dev.boundpermit.decider.internal.ledger.EnumCodes;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * The contents of a {@code Decision}.
 *
 * @param decided the row that records the decision
 * @param latest the row that records the action's result, or {@code decided} if there is none yet
 * @param issuer the name that goes into a reference to the decision
 * @param isWithheld whether a pending action must not be started now
 */
public record DecisionAnswer(
    Decision.Kind kind,
    Reason reason,
    String detail,
    LedgerRow decided,
    LedgerRow latest,
    @Nullable String permit,
    @Nullable String issuer,
    boolean isWithheld) {
  /** Returns the decision as it was when it was made. */
  public static DecisionAnswer first(
      LedgerRow decided, @Nullable String permit, @Nullable String issuer) {
    Reason reason = decided.reason();
    return new DecisionAnswer(
        DecisionKinds.of(reason),
        reason,
        decided.string("detail"),
        decided,
        decided,
        permit,
        issuer,
        false);
  }

  /** Returns the decision as its report left it. */
  static DecisionAnswer later(LedgerRow decided, LedgerRow result, @Nullable String issuer) {
    return new DecisionAnswer(
        EnumCodes.constant(Decision.Kind.class, result.string("decision")),
        decided.reason(),
        result.string("detail"),
        decided,
        result,
        null,
        issuer,
        false);
  }

  /**
   * Returns a copy with another kind and detail, for what has happened since the row was written.
   */
  public DecisionAnswer as(Decision.Kind now, String why) {
    return new DecisionAnswer(now, reason, why, decided, latest, permit, issuer, isWithheld);
  }

  DecisionAnswer withheld(boolean is) {
    return new DecisionAnswer(kind, reason, detail, decided, latest, permit, issuer, is);
  }

  public DecisionAnswer as(Reason now, String why) {
    return new DecisionAnswer(
        DecisionKinds.of(now), now, why, decided, latest, permit, issuer, isWithheld);
  }

  public OptionalLong approvalId() {
    return kind == Decision.Kind.PROPOSED
        ? OptionalLong.of(
            decided.has("approval_id") ? decided.number("approval_id") : decided.seq())
        : OptionalLong.empty();
  }
}
