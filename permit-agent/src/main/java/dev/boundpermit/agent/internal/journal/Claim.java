package dev.boundpermit.agent.internal.journal;

/** What the journal says to a call that arrives. */
public sealed interface Claim {
  /**
   * The run now owns this record.
   *
   * @param isNew whether it was made for this call
   * @param isFromCrash whether an agent that has since stopped was working on it
   */
  record Owned(CallRecord call, boolean isNew, boolean isFromCrash) implements Claim {}

  /**
   * The call repeats one on which another run is working.
   *
   * @param isBeingDelivered whether a requester in this process may have its outcome already
   */
  record Busy(CallRecord call, String owner, boolean isBeingDelivered) implements Claim {}

  /** The call's key belongs to another action. */
  record KeyReused(String id) implements Claim {}
}
