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

  /** Returns it as a sentence for people. The wording may change. */
  public String inWords() {
    return switch (this) {
      case MALFORMED -> "A parameter that must be a URL is not one.";
      case DEFAULT_DENY -> "No policy declares this kind of action.";
      case CALLER_NOT_ALLOWED -> "The policy does not let this agent ask for it.";
      case TOOL_CHANGED -> "The tool is not the one that the policy has pinned.";
      case KILL_SWITCH -> "The kill switch was on.";
      case OBSERVE -> "The policy only records this kind of action.";
      case BOUNDS -> "Its parameters are outside the policy's bounds.";
      case PRESENT_BOUND -> "No permit could be made for the recipient that the policy names.";
      case APPROVAL_DENIED -> "A person had denied its proposal.";
      case APPROVAL_REQUIRED -> "The policy needs a person for an action like this one.";
      case TIER_CONFIRM -> "The policy needs a person for every action of this kind.";
      case EFFECT_FLOOR -> "One of its effects needs a person.";
      case NO_COMPENSATING_COMMAND -> "It could not be undone, so it needs a person.";
      case DRY_RUN -> "The policy is in dry run, which permits nothing.";
      case COST_UNKNOWN -> "A budget applies, and its cost could not be counted against it.";
      case RATE_EXHAUSTED -> "A limit on the number of calls was reached.";
      case BUDGET_EXHAUSTED -> "It would have exceeded a budget.";
      case PASSED -> "It passed every check.";
    };
  }

  /** Returns its name on the wire, such as {@code budget_exhausted}. */
  public String code() {
    return Text.lowerAscii(name());
  }
}
