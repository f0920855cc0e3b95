package dev.boundpermit.agent.internal.decider;

import java.time.Duration;
import java.util.UUID;

/** The calls that an agent makes to a decider. */
public interface DeciderConnection {
  /**
   * Asks, or repeats the question that had this id.
   *
   * @param approval the approval to resume, or 0
   */
  DeciderAnswer decide(Question question, UUID request, long approval)
      throws DeciderFault, InterruptedException;

  /** Returns when the approval is no longer pending, or after the wait. */
  ApprovalStatus approval(long id, Duration wait) throws DeciderFault, InterruptedException;

  void cancel(long approval) throws DeciderFault, InterruptedException;

  /** Returns what the decider says of the report, which may be empty. */
  String report(OutcomeReport report) throws DeciderFault, InterruptedException;

  PolicyList policies() throws DeciderFault, InterruptedException;
}
