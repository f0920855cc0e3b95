package dev.boundpermit.agent.internal.tools;

import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a model is told of a tool.
 *
 * @param inputSchema the JSON Schema of its arguments
 */
public record ToolDescription(
    String name, String description, Map<String, @Nullable Object> inputSchema) {
  /** Takes the schema as a text of JSON. */
  public static ToolDescription of(String name, @Nullable String description, String inputSchema) {
    return new ToolDescription(
        name, Objects.requireNonNullElse(description, ""), parse(name, inputSchema));
  }

  /** Takes a tool in the form that models' APIs use, where the schema is in {@code parameters}. */
  public static ToolDescription ofFunction(String name, String json) {
    Fields function = new Fields(parse(name, json));
    return new ToolDescription(
        name,
        function.optionalString("description").orElse(""),
        function.has("parameters")
            ? function.object("parameters").members()
            : JsonValues.members("type", "object"));
  }

  private static Map<String, @Nullable Object> parse(String name, String json) {
    try {
      return StrictJson.object(json, JsonLimits.HIGHEST);
    } catch (FormatException e) {
      throw e.at("the schema of the tool " + Text.quote(name));
    }
  }

  /** Returns what a policy pins. */
  Map<String, @Nullable Object> definition() {
    return JsonValues.members("name", name, "description", description, "inputSchema", inputSchema);
  }
}
