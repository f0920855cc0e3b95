package dev.boundpermit.agent.internal.decider;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What the decider is told of an action. It has no result of the action, because the ledger is kept
 * for ever and read by auditors, and a result may be confidential.
 *
 * @param request the id of the request that was permitted, so that a restored or replaced decider
 *     does not apply the report to another action with the same row number
 * @param outcome the decider's word, such as {@code not_attempted}
 */
public record OutcomeReport(
    long intent,
    UUID request,
    String outcome,
    boolean noEffect,
    @Nullable String error,
    @Nullable String confirmation) {

  public OutcomeReport withoutConfirmation() {
    return new OutcomeReport(intent, request, outcome, noEffect, error, null);
  }
}
