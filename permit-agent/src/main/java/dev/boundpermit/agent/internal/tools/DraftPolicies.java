package dev.boundpermit.agent.internal.tools;

import dev.boundpermit.core.internal.json.JsonWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Writes a policy file that pins each tool, and has a person approve every call. */
final class DraftPolicies {
  private static final String HEAD =
      """
      # A draft, under which a person approves every call. Read each definition before you use it.
      # To let a tool run by itself, lower its tier, and say how it is undone: with read_only: true,
      # compensating_command or no_undo.
      """;

  private static final String POLICY =
      """
        - action_type: %s
          tier: 3
          dry_run: false
          bounds:
            required: %s
            optional: %s
          tool_definition: |
      """;

  private DraftPolicies() {}

  static String of(String prefix, List<ToolDescription> tools, boolean namesPerson) {
    return HEAD
        + (tools.isEmpty() ? "policies: []\n" : "policies:\n")
        + tools.stream()
            .sorted(Comparator.comparing(ToolDescription::name))
            .map(tool -> policy(prefix, tool, namesPerson))
            .collect(Collectors.joining());
  }

  private static String policy(String prefix, ToolDescription tool, boolean namesPerson) {
    Map<String, @Nullable Object> schema = tool.inputSchema();
    List<?> needed = schema.get("required") instanceof List<?> names ? names : List.of();
    List<String> required = new ArrayList<>();
    List<String> optional = new ArrayList<>();
    if (schema.get("properties") instanceof Map<?, ?> properties) {
      properties
          .keySet()
          .forEach(
              name -> (needed.contains(name) ? required : optional).add(parameter((String) name)));
    }
    if (namesPerson) {
      required.add(ToolGate.ON_BEHALF_OF);
    }
    // JSON in ASCII is YAML too, whatever the names hold.
    return POLICY.formatted(
            JsonWriter.compact(prefix + tool.name()),
            JsonWriter.compact(required),
            JsonWriter.compact(optional))
        + JsonWriter.pretty(tool.definition()).indent(6);
  }

  private static String parameter(String name) {
    return name.matches("[\\w-]+") ? name : '/' + name.replace("~", "~0").replace("/", "~1");
  }
}
