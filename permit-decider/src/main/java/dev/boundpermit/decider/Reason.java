package dev.boundpermit.decider;

/** Why a decision went as it did. There may be more in a later release. */
public enum Reason {
  /** A parameter that a URL rule looks at is no URL. */
  MALFORMED(Decision.Kind.DENIED),
  /** No policy declares the type. */
  DEFAULT_DENY(Decision.Kind.DENIED),
  /** The kill switch is on. */
  KILL_SWITCH(Decision.Kind.DENIED),
  /** The action is at tier 0, and is only recorded. */
  OBSERVE(Decision.Kind.EXECUTED),
  /** The parameters are outside the bounds. */
  BOUNDS(Decision.Kind.DENIED),
  /** The audience is another, or a permit is due and cannot be minted. */
  PRESENT_BOUND(Decision.Kind.DENIED),
  /** The request brings an approval that a person has denied. */
  APPROVAL_DENIED(Decision.Kind.DENIED),
  /** The policy wants a person's approval. */
  TIER_CONFIRM(Decision.Kind.PROPOSED),
  /** An effect wants a person's approval. */
  EFFECT_FLOOR(Decision.Kind.PROPOSED),
  /** The executor could not undo the action, so a person must approve. */
  NO_COMPENSATING_COMMAND(Decision.Kind.PROPOSED),
  /** The policy is in dry run. */
  DRY_RUN(Decision.Kind.DRY_RUN),
  /** A euro cap applies, and the cost is unknown or negative. */
  COST_UNKNOWN(Decision.Kind.DENIED),
  /** A cap on calls is reached. */
  RATE_EXHAUSTED(Decision.Kind.DENIED),
  /** A cap on money would be passed. */
  BUDGET_EXHAUSTED(Decision.Kind.DENIED),
  /** Every check held. */
  PASSED(Decision.Kind.PERMITTED);

  final Decision.Kind leadsTo;

  Reason(Decision.Kind leadsTo) {
    this.leadsTo = leadsTo;
  }

  /** Returns its name on the wire, such as {@code budget_exhausted}. */
  public String code() {
    return Inputs.code(this);
  }
}
