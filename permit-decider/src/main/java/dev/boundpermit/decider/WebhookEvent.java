package dev.boundpermit.decider;

/** The types of event that a webhook tells of. */
public enum WebhookEvent {
  /** An action waits for a person's approval. */
  APPROVAL_PROPOSED("approval.proposed"),
  /** Someone granted a proposal, which may still need other grants. */
  APPROVAL_GRANTED("approval.granted"),
  /** Someone denied a proposal. */
  APPROVAL_DENIED("approval.denied"),
  /** A proposal was withdrawn. */
  APPROVAL_CANCELLED("approval.cancelled"),
  /** A proposal was not used in time. */
  APPROVAL_EXPIRED("approval.expired"),
  /** A change to the policies or the principals altered whether a proposal has enough grants. */
  APPROVAL_RECOUNTED("approval.recounted"),
  /** A cap or a limit denied an action, for the first time since it had room. */
  BUDGET_EXHAUSTED("budget.exhausted"),
  /** Another version of the policies is in force. */
  POLICY_RATIFIED("policy.ratified"),
  /** The kill switch was turned on or off. */
  KILL_SWITCH_SET("kill_switch.set"),
  /** An admin asked for a change that waits for a second admin. */
  CHANGE_REQUESTED("change.requested"),
  /** A principal was added. */
  PRINCIPAL_ADDED("principal.added"),
  /** A principal's settings were changed. */
  PRINCIPAL_CHANGED("principal.changed"),
  /** A principal got a new key. */
  PRINCIPAL_ROTATED("principal.rotated"),
  /** A principal was removed. */
  PRINCIPAL_REMOVED("principal.removed");

  private final String code;

  WebhookEvent(String code) {
    this.code = code;
  }

  /** Returns the {@code type} in a payload, such as {@code approval.proposed}. */
  public String code() {
    return code;
  }
}
