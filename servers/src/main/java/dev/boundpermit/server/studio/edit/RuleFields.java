package dev.boundpermit.server.studio.edit;

import dev.boundpermit.core.internal.json.JsonWriter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns a rule's settings into the fields of its form. {@link RuleSettings} turns them back. */
public final class RuleFields {
  private RuleFields() {}

  /** Returns the fields of a rule that permits nothing until a person has approved. */
  public static Map<String, String> ofNewRule(String actionType, List<String> parameters) {
    Map<String, String> fields = new HashMap<>(Map.of("action_type", actionType, "tier", "3"));
    for (int i = 0; i < parameters.size(); i++) {
      fields.put("bounds." + i + ".name", parameters.get(i));
    }
    return fields;
  }

  public static Map<String, String> of(Map<String, Object> rule) {
    Map<String, String> fields = new HashMap<>();
    for (String name : RuleSettings.PLAIN) {
      fields.put(name, text(rule.get(name)));
    }
    for (String name : RuleSettings.LISTS) {
      fields.put(name, text(rule.get(name)));
    }
    fields.put("tier", text(rule.get("tier")));
    fields.put("dry_run", tick(rule.get("dry_run")));
    fields.put("read_only", tick(rule.get("read_only")));
    fields.put(
        "confirmed_by",
        PolicyData.list(rule.get("confirmed_by")).stream()
            .map(JsonWriter::compact)
            .collect(Collectors.joining("\n")));
    for (String name : List.of("cost", "caps")) {
      PolicyData.object(rule.get(name))
          .forEach((part, value) -> fields.put(name + '.' + part, text(value)));
    }
    bounds(PolicyData.object(rule.get("bounds")), fields);
    List<?> limits = PolicyData.list(rule.get("limits"));
    for (int i = 0; i < limits.size(); i++) {
      String row = "limits." + i + '.';
      PolicyData.object(limits.get(i))
          .forEach((part, value) -> fields.put(row + part, text(value)));
    }
    List<?> approvals = PolicyData.list(rule.get("approval"));
    for (int i = 0; i < approvals.size(); i++) {
      approval(PolicyData.object(approvals.get(i)), "approval." + i + '.', fields);
    }
    // A browser drops the line breaks of a field of one line, which would look like a change.
    fields.replaceAll(
        (name, text) -> name.equals("confirmed_by") ? text : text.replaceAll("[\r\n\0]", " "));
    return fields;
  }

  private static void bounds(Map<String, Object> bounds, Map<String, String> fields) {
    fields.put("bounds.others", tick(Boolean.FALSE.equals(bounds.get("strict_params"))));
    Map<String, Object> numeric = PolicyData.object(bounds.get("numeric"));
    Map<String, Object> choices = PolicyData.object(bounds.get("enum"));
    List<?> required = PolicyData.list(bounds.get("required"));
    List<?> optional = PolicyData.list(bounds.get("optional"));
    List<String> names =
        Stream.of(required, optional, numeric.keySet(), choices.keySet())
            .flatMap(Collection::stream)
            .map(String::valueOf)
            .distinct()
            .toList();
    for (int i = 0; i < names.size(); i++) {
      String name = names.get(i);
      String row = "bounds." + i + '.';
      fields.put(row + "name", name);
      fields.put(
          row + "need",
          required.contains(name) ? "required" : optional.contains(name) ? "optional" : "checked");
      PolicyData.object(numeric.get(name))
          .forEach((end, value) -> fields.put(row + end, text(value)));
      fields.put(row + "enum", text(choices.get(name)));
    }
  }

  private static void approval(Map<String, Object> entry, String row, Map<String, String> fields) {
    List<Object> others = new ArrayList<>();
    for (Object condition : PolicyData.list(entry.remove("when"))) {
      Object threshold = PolicyData.object(condition).get("cost_above");
      if (threshold != null && others.isEmpty() && !fields.containsKey(row + "above")) {
        fields.put(row + "above", text(threshold));
      } else {
        others.add(condition);
      }
    }
    fields.put(row + "when", others.isEmpty() ? "" : YamlOutput.inline(others));
    entry.forEach((part, value) -> fields.put(row + part, text(value)));
  }

  private static String tick(@Nullable Object value) {
    return Boolean.TRUE.equals(value) ? "on" : "";
  }

  private static String text(@Nullable Object value) {
    if (value instanceof Map<?, ?> amounts) {
      return amounts.entrySet().stream()
          .map(amount -> amount.getValue() + " " + amount.getKey())
          .collect(Collectors.joining(", "));
    } else if (value instanceof List<?> list) {
      return list.stream().map(String::valueOf).collect(Collectors.joining(", "));
    }
    return Objects.toString(value, "");
  }
}
