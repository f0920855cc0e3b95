package dev.boundpermit.decider.internal.policy;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.json.PinnedTool;
import dev.boundpermit.core.internal.json.Setting;
import dev.boundpermit.core.internal.text.FormatException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Reads a policy file, going on after a fault so that one run shows them all. */
public final class PolicyReader {
  private static final List<String> NOT_ENFORCED =
      List.of("requires_step_up", "requires_external_authorization", "is_default_deny");
  static final int USUAL_UNDO_SECONDS = 900;

  /** The rules are there exactly when nothing is refused. */
  public record Result(@Nullable Rules rules, List<String> refusals, List<String> warnings) {}

  private final Refusals refusals = new Refusals();
  private final RulePartsReader parts = new RulePartsReader(refusals);
  private final LimitsReader limits = new LimitsReader(refusals, parts);
  private final ApprovalRulesReader approvals = new ApprovalRulesReader(refusals, parts);
  private final Map<String, Rule> rules = new LinkedHashMap<>();
  private final Map<String, Setting> places = new LinkedHashMap<>();
  private final Map<String, Effect> effects = new HashMap<>();
  private final Set<String> declaredEffects = new HashSet<>();

  private boolean secondAdmin;

  private PolicyReader() {}

  public static Result read(String text) {
    PolicyReader reader = new PolicyReader();
    Optional<Setting> file = reader.file(text);
    if (file.isPresent() && reader.refusals.messages().isEmpty()) {
      Rules rules = reader.refusals.attempt(() -> reader.storable(text)).orElse(null);
      if (rules != null) {
        return new Result(rules, List.of(), PolicyWarnings.of(rules, reader.places, file.get()));
      }
    }
    return new Result(null, reader.refusals.messages(), List.of());
  }

  /**
   * Reads the snapshot of a version, which is a file that states its {@code format}. What a new
   * file would be refused for is in {@link Rules#refusals}, so that its history can still be read.
   */
  public static Optional<Rules> readSnapshot(String text) {
    PolicyReader reader = new PolicyReader();
    return reader
        .file(text)
        .filter(file -> reader.refusals.unreadable() == 0 && file.member("format").isPresent())
        .map(
            unused ->
                new Rules(
                    reader.rules, reader.effects, reader.secondAdmin, reader.refusals.messages()));
  }

  /**
   * Nodes read their rules from the snapshot, so one that they cannot read must never be ratified.
   */
  private Rules storable(String text) {
    Rules read = new Rules(rules, effects, secondAdmin, List.of());
    if (!read.snapshot().equals(text) && !readsBack(read)) {
      throw new FormatException(
          "its snapshot could not be read again; a name in it may be too long");
    }
    return read;
  }

  private static boolean readsBack(Rules rules) {
    return readSnapshot(rules.snapshot())
        .filter(stored -> stored.refusals().isEmpty())
        .map(Rules::version)
        .equals(Optional.of(rules.version()));
  }

  private Optional<Setting> file(String text) {
    return refusals.attempt(
        () -> {
          Setting file = PolicyYaml.read(text, refusals);
          refusals.allowOnly(file, "policies", "effects", "second_admin", "format");
          secondAdmin = refusals.read(file, "second_admin", PolicyValues::flag).orElse(false);
          file.optional("format", Setting::string, PolicyReader::requireFormat);
          Map<String, Setting> declared =
              refusals.read(file, "effects", Setting::members).orElse(Map.of());
          declaredEffects.addAll(declared.keySet());
          declared.forEach(
              (name, entry) ->
                  refusals
                      .attempt(() -> effect(PolicyValues.name(name, entry), entry))
                      .ifPresent(effect -> effects.put(name, effect)));
          for (Setting entry : file.required("policies").elements()) {
            refusals.attempt(() -> rule(entry)).ifPresent(rule -> rules.put(rule.type(), rule));
          }
          return file;
        });
  }

  private static void requireFormat(String format) {
    if (!format.equals(Rules.FORMAT)) {
      throw new FormatException("this release reads " + Rules.FORMAT);
    }
  }

  private Effect effect(String name, Setting entry) {
    refusals.allowOnly(entry, "min_tier", "caps", "limits");
    return new Effect(
        refusals.read(entry, "min_tier", PolicyValues::tier).orElse(Rule.OBSERVE),
        refusals
            .read(entry, "caps", caps -> parts.caps(caps, Effect.PREFIX + name))
            .orElse(List.of()),
        limits.limits(entry, Effect.PREFIX + name));
  }

  private Rule rule(Setting entry) {
    int unreadableBefore = refusals.unreadable();
    refusals.allowOnly(
        entry,
        "action_type",
        "tier",
        "dry_run",
        "dry_run_until",
        "compensating_command",
        "no_undo",
        "undo_window_seconds",
        "read_only",
        "tool_definition",
        "callers",
        "cost_param",
        "cost",
        "caps",
        "limits",
        "approval",
        "effects",
        "param_effects",
        "bounds",
        "present_bound",
        "bound_permit_action_type",
        "currentness",
        "confirmed_by",
        "requires_step_up",
        "requires_external_authorization",
        "is_default_deny");
    for (String name : NOT_ENFORCED) {
      if (refusals.read(entry, name, PolicyValues::flag).orElse(false)) {
        refusals.add(
            entry.required(name).fault("this is not enforced here, so it may not be true"));
      }
    }
    String type = refusals.attempt(() -> type(entry)).orElse("");
    Rule rule =
        new Rule(
            type,
            refusals.attempt(() -> PolicyValues.tier(entry.required("tier"))).orElse(Rule.CONFIRM),
            refusals.read(entry, "dry_run", PolicyValues::flag).orElse(true),
            refusals.read(entry, "dry_run_until", PolicyValues::instant).orElse(null),
            refusals
                .read(
                    entry,
                    "compensating_command",
                    setting -> setting.string().isEmpty() ? "" : PolicyValues.name(setting))
                .filter(name -> !name.isEmpty())
                .orElse(null),
            refusals.read(entry, "no_undo", PolicyValues::reason).orElse(null),
            refusals
                .read(
                    entry,
                    "undo_window_seconds",
                    setting -> PolicyValues.whole(setting, Integer.MAX_VALUE))
                .orElse(USUAL_UNDO_SECONDS),
            refusals.read(entry, "read_only", PolicyValues::flag).orElse(false),
            refusals.read(entry, "tool_definition", PinnedTool::read).orElse(null),
            refusals.read(entry, "callers", approvals::callers).orElseGet(TreeSet::new),
            refusals.read(entry, "cost_param", parts::parameter).orElse(null),
            refusals.read(entry, "cost", limits::cost).orElse(null),
            refusals.read(entry, "caps", caps -> parts.caps(caps, type)).orElse(List.of()),
            limits.limits(entry, type),
            refusals.list(entry, "approval", approvals::approval),
            refusals.list(entry, "effects", PolicyValues::name),
            refusals.list(entry, "param_effects", parts::paramEffect),
            refusals.read(entry, "bounds", parts::bounds).orElse(Bounds.NO_PARAMETERS),
            parts.permitSettings(entry));
    requireDeclaredEffects(rule, entry);
    if (refusals.unreadable() == unreadableBefore) {
      new RuleConsistency(refusals, rule, entry).check(effects);
    }
    return rule;
  }

  private String type(Setting entry) {
    String type = PolicyValues.name(entry.required("action_type"));
    if (type.startsWith(Effect.PREFIX)) {
      throw entry.fault("an action type may not start with " + Effect.PREFIX);
    } else if (places.putIfAbsent(type, entry) != null) {
      throw entry.fault("there is already a policy for " + quote(type));
    }
    return type;
  }

  private void requireDeclaredEffects(Rule rule, Setting entry) {
    for (String effect : rule.possibleEffects()) {
      if (!declaredEffects.contains(effect)) {
        refusals.addIneffective(
            entry
                .required(rule.effects().contains(effect) ? "effects" : "param_effects")
                .fault(
                    "the effect "
                        + quote(effect)
                        + " is not declared under the top-level effects, so it would have no floor"
                        + " and no cap; if it is only a label, declare it as {}"));
      }
    }
  }
}
