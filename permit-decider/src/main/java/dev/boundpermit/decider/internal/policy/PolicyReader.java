package dev.boundpermit.decider.internal.policy;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.json.Setting;
import dev.boundpermit.core.internal.text.FormatException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads a policy file, going on after a fault so that one run shows them all. */
public final class PolicyReader {
  private static final List<String> NOT_ENFORCED =
      List.of("requires_step_up", "requires_external_authorization", "is_default_deny");
  private static final int USUAL_UNDO_SECONDS = 900;
  private static final Bounds NO_PARAMETERS =
      new Bounds(new TreeSet<>(), new TreeMap<>(), new TreeMap<>(), true);

  /** The rules are there exactly when nothing is refused. */
  public record Result(@Nullable Rules rules, List<String> refusals, List<String> warnings) {}

  private final List<String> refusals = new ArrayList<>();
  private final Map<String, Rule> rules = new LinkedHashMap<>();
  private final Map<String, Setting> places = new LinkedHashMap<>();
  private final Map<String, Effect> effects = new HashMap<>();

  private PolicyReader() {}

  public static Result read(String text) {
    PolicyReader reader = new PolicyReader();
    try {
      List<String> warnings = new ArrayList<>();
      Setting file = PolicyYaml.read(text, warnings);
      reader.file(file);
      if (reader.refusals.isEmpty()) {
        Rules rules = new Rules(reader.rules, reader.effects);
        if (!rules.snapshot().equals(text) && !readsBack(rules)) {
          throw new FormatException(
              "its snapshot could not be read again; a name in it may be too long");
        }
        warnings.addAll(Warnings.of(rules, reader.places, file));
        return new Result(rules, List.of(), List.copyOf(warnings));
      }
    } catch (FormatException e) {
      reader.refusals.add(Objects.toString(e.getMessage()));
    }
    return new Result(null, List.copyOf(reader.refusals), List.of());
  }

  /**
   * Nodes read their rules from the snapshot, so one that they cannot read must never be ratified.
   */
  private static boolean readsBack(Rules rules) {
    PolicyReader reader = new PolicyReader();
    try {
      reader.file(PolicyYaml.read(rules.snapshot(), new ArrayList<>()));
      return reader.refusals.isEmpty()
          && new Rules(reader.rules, reader.effects).version().equals(rules.version());
    } catch (FormatException e) {
      return false;
    }
  }

  private void file(Setting file) {
    attempt(() -> file.allowOnly("policies", "effects", "format"));
    file.optional(
        "format",
        Setting::string,
        format -> {
          if (!format.equals(Rules.FORMAT)) {
            throw new FormatException("this release reads " + Rules.FORMAT);
          }
        });
    file.required("policies").elements().forEach(entry -> attempt(() -> rule(entry)));
    file.member("effects")
        .map(Setting::members)
        .orElse(Map.of())
        .forEach((name, entry) -> attempt(() -> effect(Values.name(name, entry), entry)));
  }

  private void effect(String name, Setting entry) {
    entry.allowOnly("min_tier", "caps");
    effects.put(
        name,
        new Effect(
            read(entry, "min_tier", Values::tier).orElse(Rule.OBSERVE),
            read(entry, "caps", caps -> RuleParts.caps(caps, Effect.PREFIX + name))
                .orElse(List.of())));
  }

  private void rule(Setting entry) {
    int refusedBefore = refusals.size();
    var unusedKindCheck = entry.members();
    attempt(
        () ->
            entry.allowOnly(
                "action_type",
                "tier",
                "dry_run",
                "dry_run_until",
                "compensating_command",
                "undo_window_seconds",
                "cost_param",
                "caps",
                "effects",
                "param_effects",
                "bounds",
                "present_bound",
                "bound_permit_action_type",
                "currentness",
                "confirmed_by",
                "requires_step_up",
                "requires_external_authorization",
                "is_default_deny"));
    for (String name : NOT_ENFORCED) {
      if (read(entry, name, Values::flag).orElse(false)) {
        refuse(entry.required(name).fault("this is not enforced here, so it may not be true"));
      }
    }
    String type = Values.name(entry.required("action_type"));
    if (type.startsWith(Effect.PREFIX)) {
      refuse(entry.fault("an action type may not start with " + Effect.PREFIX));
    } else if (places.putIfAbsent(type, entry) != null) {
      refuse(entry.fault("there is already a policy for " + quote(type)));
    }
    if (entry.member("tier").isEmpty()) {
      refuse(entry.fault("the setting tier is missing"));
    }
    Rule rule =
        new Rule(
            type,
            read(entry, "tier", Values::tier).orElse(Rule.CONFIRM),
            read(entry, "dry_run", Values::flag).orElse(true),
            read(entry, "dry_run_until", Values::instant).orElse(null),
            read(
                    entry,
                    "compensating_command",
                    setting -> setting.string().isEmpty() ? "" : Values.name(setting))
                .filter(name -> !name.isEmpty())
                .orElse(null),
            read(entry, "undo_window_seconds", setting -> Values.whole(setting, Integer.MAX_VALUE))
                .orElse(USUAL_UNDO_SECONDS),
            read(entry, "cost_param", Setting::string).orElse(null),
            read(entry, "caps", caps -> RuleParts.caps(caps, type)).orElse(List.of()),
            read(entry, "effects", list -> Values.list(entry, "effects", Values::name))
                .orElse(List.of()),
            read(
                    entry,
                    "param_effects",
                    list -> Values.list(entry, "param_effects", RuleParts::paramEffect))
                .orElse(List.of()),
            read(entry, "bounds", RuleParts::bounds).orElse(NO_PARAMETERS),
            RuleParts.presentation(entry));
    if (refusals.size() == refusedBefore) {
      requireWhole(rule, entry);
      rules.put(type, rule);
    }
  }

  private void requireWhole(Rule rule, Setting entry) {
    if (rule.undoCommand() == null
        && (rule.tier() == Rule.AUTOMATIC || rule.tier() == Rule.CAPPED)) {
      refuse(
          entry
              .required("tier")
              .fault(
                  "at tiers 1 and 2 no person is asked, so there must be a compensating_command"));
    }
    if (rule.costParam() != null && !rule.bounds().required().contains(rule.costParam())) {
      refuse(
          entry
              .required("cost_param")
              .fault(quote(rule.costParam()) + " must be under bounds.required"));
    }
  }

  private <T> Optional<T> read(Setting entry, String name, Function<Setting, T> reader) {
    try {
      return entry.member(name).map(reader);
    } catch (FormatException e) {
      refuse(e);
      return Optional.empty();
    }
  }

  private void attempt(Runnable reading) {
    try {
      reading.run();
    } catch (FormatException e) {
      refuse(e);
    }
  }

  private void refuse(FormatException fault) {
    refusals.add(Objects.toString(fault.getMessage()));
  }
}
