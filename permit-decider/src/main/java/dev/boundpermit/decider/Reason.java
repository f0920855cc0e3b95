package dev.boundpermit.decider;

import dev.boundpermit.core.internal.text.Text;

/** Why a decision went as it did. There may be more in a later release. */
public enum Reason {
  /** A parameter that a URL rule looks at is no URL. */
  MALFORMED,
  /** No policy declares the type. */
  DEFAULT_DENY,
  /** The kill switch is on. */
  KILL_SWITCH,
  /** The action is at tier 0, and is only recorded. */
  OBSERVE,
  /** The parameters are outside the bounds. */
  BOUNDS,
  /** The audience is another, or a permit is due and cannot be minted. */
  PRESENT_BOUND,
  /** The request brings an approval that a person has denied. */
  APPROVAL_DENIED,
  /** The policy wants a person's approval. */
  TIER_CONFIRM,
  /** An effect wants a person's approval. */
  EFFECT_FLOOR,
  /** The executor could not undo the action, so a person must approve. */
  NO_COMPENSATING_COMMAND,
  /** The policy is in dry run. */
  DRY_RUN,
  /** A euro cap applies, and the cost is unknown or negative. */
  COST_UNKNOWN,
  /** A cap on calls is reached. */
  RATE_EXHAUSTED,
  /** A cap on money would be passed. */
  BUDGET_EXHAUSTED,
  /** Every check held. */
  PASSED;

  /** Returns its name on the wire, such as {@code budget_exhausted}. */
  public String code() {
    return Text.lowerAscii(name());
  }
}
