package dev.boundpermit.verifier.internal.step;

import static dev.boundpermit.core.internal.text.Text.quote;

import com.fasterxml.jackson.core.JsonPointer;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.verifier.Reason;
import dev.boundpermit.verifier.Step;
import dev.boundpermit.verifier.internal.context.StepFailure;
import dev.boundpermit.verifier.trust.Limit;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Checks an issuer's limits, on the permit's entry at step 6 and on the action at step 9. Both are
 * needed: nothing ties the entry to the action's digest, so an issuer could state a small amount in
 * one and a large amount in the other.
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
      String pointer = this == ENTRY ? limit.at() : limit.actionAt();
      Object value = valueAt(pointer, members);
      if (!limit.allows(value)) {
        throw StepFailure.refused(
            step,
            reason,
            subject + " is outside the issuer's limit at " + quote(pointer),
            limit.toString(),
            value == null ? "no value" : JsonWriter.brief(value));
      }
    }
  }

  static @Nullable Object valueAt(String pointer, Map<?, ?> members) {
    return valueAt(JsonPointer.compile(pointer), members);
  }

  private static @Nullable Object valueAt(JsonPointer pointer, @Nullable Object value) {
    if (pointer.matches()) {
      return value;
    }
    if (value instanceof Map<?, ?> members) {
      return valueAt(pointer.tail(), members.get(pointer.getMatchingProperty()));
    }
    if (value instanceof List<?> elements
        && pointer.mayMatchElement()
        && pointer.getMatchingIndex() < elements.size()) {
      return valueAt(pointer.tail(), elements.get(pointer.getMatchingIndex()));
    }
    return null;
  }
}
