package dev.boundpermit.decider;

import dev.boundpermit.core.internal.text.Text;

/** The checks that a request goes through, in their order. A later release may add checks. */
public enum Check {
  /** A policy declares the action's type. */
  POLICY,
  /** The policy lets this caller ask. */
  CALLERS,
  /** The tool has the definition that the policy pins. It is skipped if the policy pins none. */
  TOOL,
  /** The action's effects can be worked out, which takes a valid URL wherever one is matched. */
  EFFECTS,
  /** The policy is above tier 0, where a request is only recorded. */
  TIER,
  /** The parameters are within the bounds, and give each value that a limit counts by. */
  BOUNDS,
  /** The request names the policy's recipient, and a permit can be minted if one is due. */
  PERMIT,
  /** The kill switch is off. */
  KILL_SWITCH,
  /** The action needs no approval, or has it. */
  APPROVAL,
  /** The policy is not in dry run. */
  DRY_RUN,
  /** Every cap and limit has room. */
  BUDGET;

  /** Returns its name in output, such as {@code kill_switch}. */
  public String code() {
    return Text.lowerAscii(name());
  }
}
