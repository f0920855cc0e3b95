package dev.boundpermit.decider.internal.engine;

import dev.boundpermit.decider.Report;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The contents of a {@code Report}.
 *
 * @param intent the id of the decision that permitted the action
 * @param request the id that the caller says the permitted request had
 * @param noEffect whether the caller says that a failure had no effect
 * @param confirmation the recipient's signed confirmation, not yet checked
 */
public record ReportedOutcome(
    long intent,
    @Nullable UUID request,
    Report.Outcome outcome,
    boolean noEffect,
    @Nullable String payloadJson,
    @Nullable String error,
    @Nullable String confirmation) {
  boolean claimsNothingHappened() {
    return outcome == Report.Outcome.NOT_ATTEMPTED
        || (outcome == Report.Outcome.FAILURE && noEffect);
  }
}
