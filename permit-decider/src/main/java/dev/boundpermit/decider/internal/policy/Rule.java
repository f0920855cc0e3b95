package dev.boundpermit.decider.internal.policy;

import dev.boundpermit.core.Currentness;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.StrictJson;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The policy for one type of action. */
public record Rule(
    String type,
    int tier,
    boolean dryRun,
    @Nullable Instant dryRunUntil,
    @Nullable String undoCommand,
    int undoSeconds,
    @Nullable Parameter costParam,
    List<Cap> caps,
    List<String> effects,
    List<ParamEffect> paramEffects,
    Bounds bounds,
    PermitSettings permitSettings) {
  public static final int OBSERVE = 0;
  public static final int AUTOMATIC = 1;
  public static final int CAPPED = 2;
  public static final int CONFIRM = 3;

  public boolean isDryRunAt(Instant now) {
    return dryRun || (dryRunUntil != null && now.isBefore(dryRunUntil));
  }

  /** Returns each effect that some action of this type can have. */
  public List<String> possibleEffects() {
    return Stream.concat(
            effects.stream(), paramEffects.stream().flatMap(rule -> rule.effects().stream()))
        .distinct()
        .toList();
  }

  /** Says why parameters are outside the bounds, if they are. */
  public Optional<String> outOfBounds(Map<String, @Nullable Object> params) {
    return bounds.fault(params).or(() -> shape().fault(params, bounds.strict()));
  }

  /** Tells whether an action that is within the bounds can have this parameter. */
  boolean admits(Parameter parameter) {
    return !bounds.strict() || shape().admits(parameter);
  }

  private ParameterTree shape() {
    return ParameterTree.of(bounds.named(), paramEffects.stream().map(ParamEffect::param).toList());
  }

  boolean isAmount(Parameter param) {
    return param.isAmong(bounds.numeric().keySet())
        || (costParam != null && param.isAmong(List.of(costParam)));
  }

  Map<String, @Nullable Object> json() {
    return Snapshots.object(
        "action_type",
        type,
        "tier",
        tier,
        "dry_run",
        dryRun,
        "dry_run_until",
        dryRunUntil == null ? null : dryRunUntil.toString(),
        "compensating_command",
        undoCommand,
        "undo_window_seconds",
        undoSeconds,
        "cost_param",
        costParam == null ? null : costParam.name(),
        "caps",
        Cap.json(caps),
        "effects",
        effects,
        "param_effects",
        paramEffects.stream().map(ParamEffect::json).toList(),
        "bounds",
        bounds.json(),
        "present_bound",
        permitSettings.audience(),
        "bound_permit_action_type",
        permitSettings.permitType(),
        "currentness",
        permitSettings.statusChecked() ? Currentness.STATUS_CHECKED.code() : null,
        "confirmed_by",
        permitSettings.confirmedBy().stream()
            .map(key -> StrictJson.object(key.toJwk(), JsonLimits.DEFAULT))
            .toList());
  }
}
