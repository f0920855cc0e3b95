package dev.boundpermit.agent.internal.decider;

import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The decider's answer to a question. Its words are kept as text, so that one which a later decider
 * adds is taken for a denial.
 *
 * @param request the id under which it was decided, which for a key may be an earlier request's
 * @param row the decision's row in the ledger, by which a permitted action is reported
 * @param audience the policy's {@code present_bound}
 * @param isWithheld whether an action that was permitted before must not be started now
 */
public record DeciderAnswer(
    String decision,
    String reason,
    String detail,
    UUID request,
    long row,
    long approval,
    @Nullable String audience,
    @Nullable String permit,
    boolean isWithheld) {

  /** Tells whether the action is permitted, by this answer or an earlier one, and not reported. */
  public boolean isPermitted() {
    return decision.equals("permitted") || decision.equals("pending");
  }

  public boolean isProposed() {
    return decision.equals("proposed");
  }

  /** Tells whether the action was permitted before, and the decider expects no report any more. */
  public boolean isOver() {
    return List.of("executed", "failed", "unknown").contains(decision) && !isTierZero();
  }

  public boolean isTierZero() {
    return reason.equals("observe");
  }
}
