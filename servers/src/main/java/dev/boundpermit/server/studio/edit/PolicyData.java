package dev.boundpermit.server.studio.edit;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.decider.PolicyCheck;
import dev.boundpermit.decider.PolicySet;
import java.math.BigInteger;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A version of the policies as plain values, read from its snapshot, so that every spelling of a
 * setting is the same. Settings are in the order in which a person would write them, and those that
 * have their default are left out.
 *
 * @param rules by action type
 * @param rest the other settings of the top level
 */
public record PolicyData(Map<String, Map<String, Object>> rules, Map<String, Object> rest) {
  private static final List<String> ORDER =
      List.of(
          "name",
          "action_type",
          "tier",
          "min_tier",
          "dry_run",
          "dry_run_until",
          "callers",
          "read_only",
          "compensating_command",
          "no_undo",
          "undo_window_seconds",
          "bounds",
          "required",
          "optional",
          "numeric",
          "min",
          "max",
          "at",
          "cost",
          "cost_param",
          "caps",
          "limits",
          "per",
          "window",
          "approval",
          "when",
          "count",
          "from",
          "effects",
          "param_effects",
          "present_bound");
  private static final Map<String, Object> DEFAULTS =
      Map.of(
          "undo_window_seconds", BigInteger.valueOf(900), "bounds", Map.of("strict_params", true));

  public static PolicyData of(PolicySet policies) {
    Map<String, Object> top =
        object(ordered(StrictJson.object(policies.snapshot(), JsonLimits.HIGHEST)));
    Map<String, Map<String, Object>> rules = new LinkedHashMap<>();
    for (Object entry : list(top.remove("policies"))) {
      Map<String, Object> rule = object(entry);
      DEFAULTS.forEach(rule::remove);
      rules.put(String.valueOf(rule.get("action_type")), rule);
    }
    top.remove("format");
    top.remove("effects", Map.of());
    return new PolicyData(rules, top);
  }

  /**
   * Returns a file of these policies. It is the snapshot itself if nothing prettier means the same.
   */
  public static String yamlOf(PolicySet policies) {
    PolicyData data = of(policies);
    Map<String, Object> top =
        new LinkedHashMap<>(Map.of("policies", List.copyOf(data.rules.values())));
    top.putAll(data.rest);
    String yaml = YamlOutput.block(top).replaceAll("(?<!:)\n(?=  - action_type:)", "\n\n") + '\n';
    Optional<PolicySet> read = PolicyCheck.of(yaml).policies();
    return read.isEmpty() || read.get().equals(policies) ? yaml : policies.snapshot();
  }

  public String yamlOf(String actionType) {
    return YamlOutput.block(rule(actionType));
  }

  /** Returns a rule's settings, or none if there is no such rule. */
  public Map<String, Object> rule(String actionType) {
    return rules.getOrDefault(actionType, Map.of());
  }

  static Map<String, Object> object(@Nullable Object value) {
    Map<String, Object> members = new LinkedHashMap<>();
    if (value instanceof Map<?, ?> map) {
      map.forEach((name, member) -> members.put(String.valueOf(name), member));
    }
    return members;
  }

  static List<?> list(@Nullable Object value) {
    return value instanceof List<?> list ? list : List.of();
  }

  private static Object ordered(Object value) {
    if (value instanceof Map<?, ?>) {
      Map<String, Object> members = new LinkedHashMap<>();
      object(value).entrySet().stream()
          .sorted(
              Comparator.comparingInt(
                  member ->
                      ORDER.contains(member.getKey())
                          ? ORDER.indexOf(member.getKey())
                          : ORDER.size()))
          .forEach(member -> members.put(member.getKey(), ordered(member.getValue())));
      return members;
    }
    return value instanceof List<?> list ? list.stream().map(PolicyData::ordered).toList() : value;
  }
}
