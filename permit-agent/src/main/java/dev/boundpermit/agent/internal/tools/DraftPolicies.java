package dev.boundpermit.agent.internal.tools;

import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.text.YamlText;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Writes policies that pin their tools. What a tool says of itself is untrusted, so a person must
 * approve every call until the file's reader decides otherwise.
 */
public final class DraftPolicies {
  /** Stands at the top of a file of such policies. */
  public static final String HEAD =
      """
      # A draft. A person approves every call (tier 3), because only you can say what a tool may do.
      # Read each tool_definition, since the model will take it as instructions. Then, for each tool:
      #   To hide it, delete its policy.
      #   If it changes nothing, and may see all that it can reach, give it tier 1 and read_only: true.
      #   To make a write automatic, give it tier 2, limits, and no_undo or a compensating_command.
      """;

  private DraftPolicies() {}

  /**
   * Returns one item of the list {@code policies}.
   *
   * @param definition what the policy pins
   * @param schema the JSON Schema from which its bounds are taken
   * @param added the parameters that every call has besides the tool's arguments
   */
  public static String policy(
      String actionType,
      Map<String, @Nullable Object> definition,
      Map<String, @Nullable Object> schema,
      List<String> added) {
    boolean claimsToRead =
        definition.get("annotations") instanceof Map<?, ?> hints
            && Boolean.TRUE.equals(hints.get("readOnlyHint"));
    // In printable ASCII, nothing in the pin can hide from the reader, or end the block.
    return "  - action_type: %s\n    tier: 3%s\n    dry_run: false\n%s    tool_definition: |\n%s"
        .formatted(
            YamlText.string(actionType),
            claimsToRead ? "  # The server claims that this tool changes nothing." : "",
            DraftBounds.write(schema, added),
            JsonWriter.pretty(definition).indent(6));
  }

  /** Returns the file for a framework's tools. */
  static String of(String prefix, List<ToolDescription> tools, boolean namesPerson) {
    List<String> added = namesPerson ? List.of(ToolGate.ON_BEHALF_OF) : List.of();
    return HEAD
        + (tools.isEmpty() ? "policies: []\n" : "policies:\n")
        + tools.stream()
            .sorted(Comparator.comparing(ToolDescription::name))
            .map(tool -> policy(prefix + tool.name(), tool.definition(), closed(tool), added))
            .collect(Collectors.joining());
  }

  /** A framework's tool gets no argument that its schema does not name. */
  private static Map<String, @Nullable Object> closed(ToolDescription tool) {
    Map<String, @Nullable Object> schema = new LinkedHashMap<>(tool.inputSchema());
    if (ArgumentCheck.MORE_NAMES.stream().noneMatch(schema::containsKey)) {
      schema.putIfAbsent("additionalProperties", false);
    }
    return schema;
  }
}
