package dev.boundpermit.decider.internal.policy;

import dev.boundpermit.core.Currentness;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.PinnedTool;
import dev.boundpermit.core.internal.json.StrictJson;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The policy for one type of action.
 *
 * @param noUndo why it has no compensating command
 * @param readOnly whether its actions change nothing
 * @param tool null unless it pins its tool
 * @param callers the principals and groups that may ask; empty if anyone may
 * @param costParam onedoor's way to give a cost, which is in euros
 */
public record Rule(
    String type,
    int tier,
    boolean dryRun,
    @Nullable Instant dryRunUntil,
    @Nullable String undoCommand,
    @Nullable String noUndo,
    int undoSeconds,
    boolean readOnly,
    @Nullable PinnedTool tool,
    NavigableSet<String> callers,
    @Nullable Parameter costParam,
    @Nullable Cost cost,
    List<Cap> caps,
    List<Limit> limits,
    List<ApprovalRule> approval,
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

  /** Returns where the cost is, whichever setting gives it. */
  public Optional<Cost> anyCost() {
    return costParam == null
        ? Optional.ofNullable(cost)
        : Optional.of(new Cost(costParam, Money.EURO, null));
  }

  /** Returns the entries of {@code approval} that hold for an action. */
  public List<ApprovalRule> approvalFor(Map<String, @Nullable Object> params) {
    Money known = anyCost().flatMap(where -> where.of(params)).orElse(null);
    return approval.stream().filter(entry -> entry.test(params, known).holds()).toList();
  }

  /** Tells whether the rule lets a caller with this name and these groups ask. */
  public boolean allows(String caller, Collection<String> groups) {
    return callers.isEmpty()
        || callers.contains(caller)
        || groups.stream().anyMatch(callers::contains);
  }

  /** Tells whether an action that is within the bounds can have this parameter. */
  boolean admits(Parameter parameter) {
    return !bounds.strict() || shape(List.of()).admits(parameter);
  }

  /** Returns the parameters that the conditions under {@code approval} read. */
  List<Parameter> approvalParameters() {
    return approval.stream()
        .flatMap(entry -> entry.when().stream())
        .flatMap(condition -> condition.parameters().stream())
        .toList();
  }

  /** Returns the shape of its parameters, with those that these limits count by. */
  ParameterTree shape(List<Limit> counting) {
    List<Parameter> read = new ArrayList<>(approvalParameters());
    paramEffects.forEach(conditional -> read.add(conditional.param()));
    counting.forEach(limit -> read.addAll(limit.per()));
    anyCost().ifPresent(known -> read.addAll(known.parameters()));
    return ParameterTree.of(bounds.named(), read);
  }

  boolean isAmount(Parameter param) {
    return param.isAmong(bounds.numeric().keySet())
        || param.isAmong(anyCost().map(Cost::at).stream().toList());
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
        "no_undo",
        noUndo,
        "read_only",
        readOnly ? true : null,
        "tool_definition",
        tool == null ? null : tool.json(),
        "callers",
        List.copyOf(callers),
        "cost",
        cost == null ? null : cost.json(),
        "limits",
        limits.stream().map(Limit::json).toList(),
        "approval",
        approval.stream().map(ApprovalRule::json).toList(),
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
