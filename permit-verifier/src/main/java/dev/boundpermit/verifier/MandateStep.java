package dev.boundpermit.verifier;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.verifier.trust.ActionType;
import dev.boundpermit.verifier.trust.Trust;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Step 11: the mandate that the permit cites, if any, is the one that allows the action. */
final class MandateStep {
  private final Set<String> typesThatNeedNone;
  private final MandateEvaluator evaluator;

  MandateStep(Trust trust, MandateEvaluator evaluator) {
    this.typesThatNeedNone =
        trust.actionTypes().values().stream()
            .filter(ActionType::mandateOptional)
            .map(ActionType::name)
            .collect(Collectors.toUnmodifiableSet());
    this.evaluator = evaluator;
  }

  void check(Call call) throws Stop {
    Permit permit = call.permit();
    if (!permit.claims().containsKey("mandate")) {
      return;
    }
    Map<String, @Nullable Object> reference =
        permit
            .mandate()
            .orElseThrow(
                () ->
                    Stop.refused(
                        Step.MANDATE,
                        Reason.MALFORMED,
                        "the permit's mandate is malformed",
                        "an object",
                        JsonWriter.brief(permit.claims().get("mandate"))));
    Optional<MandateRuling> ruling =
        Stop.unlessAnswered(Step.MANDATE, Dependency.MANDATE, () -> evaluator.evaluate(call));
    if (ruling.isPresent()) {
      requireAllowing(ruling.get(), reference.get("digest"));
    } else if (!typesThatNeedNone.containsAll(permit.types())) {
      throw Stop.refused(
          Step.MANDATE,
          Reason.MANDATE_UNAVAILABLE,
          "nothing here evaluates the permit's mandate, and a type that it grants is not mandate_optional");
    }
  }

  private static void requireAllowing(MandateRuling ruling, @Nullable Object cited) throws Stop {
    if (!ruling.digest.equals(cited)) {
      throw Stop.refused(
          Step.MANDATE,
          Reason.MANDATE_MISMATCH,
          "the permit cites another mandate than the one evaluated",
          quote(ruling.digest),
          JsonWriter.brief(cited));
    }
    if (ruling.objection != null) {
      throw Stop.refused(Step.MANDATE, ruling.objection, "the mandate's verdict is not permit");
    }
  }
}
