package dev.boundpermit.verifier.internal.step;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.verifier.Dependency;
import dev.boundpermit.verifier.Reason;
import dev.boundpermit.verifier.Step;
import dev.boundpermit.verifier.internal.context.Lookups;
import dev.boundpermit.verifier.internal.context.MandateAnswer;
import dev.boundpermit.verifier.internal.context.MatchedCall;
import dev.boundpermit.verifier.internal.context.ScopedPermit;
import dev.boundpermit.verifier.internal.context.StepFailure;
import dev.boundpermit.verifier.trust.ActionType;
import dev.boundpermit.verifier.trust.Trust;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Step 11: the mandate that the permit cites, if any, is the one that allows the action. */
public final class MandateStep {
  private final Set<String> typesThatNeedNone;
  private final Lookups.Hook<MatchedCall, Optional<MandateAnswer>> evaluator;

  public MandateStep(Trust trust, Lookups.Hook<MatchedCall, Optional<MandateAnswer>> evaluator) {
    this.typesThatNeedNone =
        trust.actionTypes().values().stream()
            .filter(ActionType::mandateOptional)
            .map(ActionType::name)
            .collect(Collectors.toUnmodifiableSet());
    this.evaluator = evaluator;
  }

  public void check(MatchedCall call) throws StepFailure {
    ScopedPermit permit = call.permit();
    if (!permit.claims().containsKey("mandate")) {
      return;
    }
    Map<String, @Nullable Object> reference =
        permit
            .mandate()
            .orElseThrow(
                () ->
                    StepFailure.refused(
                        Step.MANDATE,
                        Reason.MALFORMED,
                        "the permit's mandate is malformed",
                        "an object",
                        JsonWriter.brief(permit.claims().get("mandate"))));
    Optional<MandateAnswer> ruling =
        StepFailure.callHook(Step.MANDATE, Dependency.MANDATE, () -> evaluator.ask(call));
    if (ruling.isPresent()) {
      requireAllowing(ruling.get(), reference.get("digest"));
    } else if (!typesThatNeedNone.containsAll(permit.types())) {
      throw StepFailure.refused(
          Step.MANDATE,
          Reason.MANDATE_UNAVAILABLE,
          "nothing here evaluates the permit's mandate, and a type that it grants is not mandate_optional");
    }
  }

  private static void requireAllowing(MandateAnswer ruling, @Nullable Object cited)
      throws StepFailure {
    if (!ruling.digest().equals(cited)) {
      throw StepFailure.refused(
          Step.MANDATE,
          Reason.MANDATE_MISMATCH,
          "the permit cites another mandate than the one evaluated",
          quote(ruling.digest()),
          JsonWriter.brief(cited));
    }
    if (ruling.objection() != null) {
      throw StepFailure.refused(
          Step.MANDATE, ruling.objection(), "the mandate's verdict is not permit");
    }
  }
}
