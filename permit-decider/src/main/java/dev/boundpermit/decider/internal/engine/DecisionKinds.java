package dev.boundpermit.decider.internal.engine;

import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.Reason;

/** Says which kind of decision each reason leads to. */
public final class DecisionKinds {
  private DecisionKinds() {}

  public static Decision.Kind of(Reason reason) {
    return switch (reason) {
      case MALFORMED,
          DEFAULT_DENY,
          CALLER_NOT_ALLOWED,
          TOOL_CHANGED,
          KILL_SWITCH,
          BOUNDS,
          PRESENT_BOUND,
          APPROVAL_DENIED,
          COST_UNKNOWN,
          RATE_EXHAUSTED,
          BUDGET_EXHAUSTED ->
          Decision.Kind.DENIED;
      case OBSERVE -> Decision.Kind.EXECUTED;
      case APPROVAL_REQUIRED, TIER_CONFIRM, EFFECT_FLOOR, NO_COMPENSATING_COMMAND ->
          Decision.Kind.PROPOSED;
      case DRY_RUN -> Decision.Kind.DRY_RUN;
      case PASSED -> Decision.Kind.PERMITTED;
    };
  }
}
