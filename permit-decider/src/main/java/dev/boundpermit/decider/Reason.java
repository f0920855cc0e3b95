package dev.boundpermit.decider;

import dev.boundpermit.core.internal.text.Text;

/** The reason for a decision. A later release may add reasons. */
public enum Reason {
  /** A parameter that the policy checks as a URL is not a valid URL. */
  MALFORMED,
  /** No policy declares the type. */
  DEFAULT_DENY,
  /** The policy's {@code callers} name neither the caller nor a group that it is in. */
  CALLER_NOT_ALLOWED,
  /** The policy pins its tool, and the request has no digest of the tool, or another one. */
  TOOL_CHANGED,
  /** The kill switch is on. */
  KILL_SWITCH,
  /** The action is at tier 0, and is only recorded. */
  OBSERVE,
  /** The parameters are outside the bounds. */
  BOUNDS,
  /**
   * The request names another recipient than the policy does, or the policy needs a permit that
   * cannot be minted.
   */
  PRESENT_BOUND,
  /** The request brings an approval that a person has denied. */
  APPROVAL_DENIED,
  /** An entry of the policy's {@code approval} holds. */
  APPROVAL_REQUIRED,
  /** The policy is at tier 3, where every action needs a person's approval. */
  TIER_CONFIRM,
  /** One of the action's effects requires a person's approval. */
  EFFECT_FLOOR,
  /** The executor could not undo the action, so a person must approve. */
  NO_COMPENSATING_COMMAND,
  /** The policy is in dry run. */
  DRY_RUN,
  /**
   * A cap or a limit on money applies, and the cost is unknown, negative or in another currency.
   */
  COST_UNKNOWN,
  /** A cap or a limit on calls is reached. */
  RATE_EXHAUSTED,
  /** A cap or a limit on money would be exceeded. */
  BUDGET_EXHAUSTED,
  /** Every check passed. */
  PASSED;

  /** Returns its name on the wire, such as {@code budget_exhausted}. */
  public String code() {
    return Text.lowerAscii(name());
  }
}
