package dev.boundpermit.verifier.internal.step;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.verifier.Reason;
import dev.boundpermit.verifier.Step;
import dev.boundpermit.verifier.internal.context.StepFailure;
import dev.boundpermit.verifier.trust.Limit;
import java.util.List;
import java.util.Map;

/**
 * Checks an issuer's limits, on the permit's entry at step 6 and on the action at step 9. Both are
 * needed: nothing ties the entry to the action's digest, so an issuer could state a small amount in
 * one and a large amount in the other. An entry may leave out a long or absent value, so a limit on
 * each element or on an optional value is checked on the action alone.
 */
enum LimitCheck {
  ENTRY(Step.SCOPE, Reason.ISSUER_OUT_OF_SCOPE, "the permit's entry"),
  ACTION(Step.ACTION, Reason.ACTION_MISMATCH, "the action");

  private final Step step;
  private final Reason reason;
  private final String subject;

  LimitCheck(Step step, Reason reason, String subject) {
    this.step = step;
    this.reason = reason;
    this.subject = subject;
  }

  void require(List<Limit> limits, Map<?, ?> members) throws StepFailure {
    for (Limit limit : limits) {
      if (this == ENTRY && (limit.isOptional() || limit.array().isPresent())) {
        continue;
      }
      LimitedValues.Violation violation =
          LimitedValues.violation(limit, this == ENTRY ? limit.at() : limit.actionAt(), members)
              .orElse(null);
      if (violation != null) {
        throw StepFailure.refused(
            step,
            reason,
            subject + " is outside the issuer's limit at " + quote(violation.pointer()),
            limit.toString(),
            violation.found());
      }
    }
  }
}
