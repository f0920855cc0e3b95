package dev.boundpermit.cli.mcp;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.cli.openapi.YamlText;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.server.mcp.upstream.ToolList;
import dev.boundpermit.server.mcp.wire.Json;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A policy file with one policy for each tool. What a server says of its tools is untrusted, so a
 * person must approve every call until the file's reader decides otherwise.
 */
public final class DraftPolicies {
  private static final String HEAD =
      """
      # A draft. A person approves every call (tier 3), because only you can say what a tool may do.
      # Read each tool_definition, since the model will take it as instructions. Then, for each tool:
      #   To hide it, delete its policy.
      #   If it changes nothing, and may see all that it can reach, give it tier 1 and read_only: true.
      #   To make a write automatic, give it tier 2, limits, and no_undo or a compensating_command.
      """;

  /** The decider reads no larger file. */
  private static final int MOST_BYTES = 3 * 1024 * 1024;

  private DraftPolicies() {}

  /** Returns the file. A tool that can have no policy is left out, with a warning. */
  public static String write(ToolList tools, Consumer<String> warnings) {
    StringBuilder policies = new StringBuilder();
    int bytes = HEAD.length() + "policies:\n".length();
    for (String name : tools.byName().keySet()) {
      try {
        String policy = '\n' + policy(name, tools, warnings);
        int size = policy.getBytes(UTF_8).length;
        if (size > MOST_BYTES - bytes) {
          throw new FormatException("the file would have more than " + MOST_BYTES + " bytes");
        }
        policies.append(policy);
        bytes += size;
      } catch (IllegalArgumentException e) {
        warnings.accept("the tool " + quote(name) + " is left out: " + e.getMessage());
      }
    }
    if (policies.isEmpty()) {
      throw new FormatException("the server lists no tool for which a policy can be written");
    }
    return HEAD + "policies:" + policies;
  }

  private static String policy(String name, ToolList tools, Consumer<String> warnings) {
    if (name.isEmpty()) {
      throw new FormatException("it has no name");
    } else if (tools.definition(name).isEmpty()) {
      throw new FormatException(
          tools.named(name).size() > 1
              ? "the server lists different tools under this name"
              : "its definition has text that is not Unicode, or a number that is too large");
    }
    Map<String, @Nullable Object> tool = ToolList.pinned(tools.named(name).get(0));
    boolean claimsToRead = Boolean.TRUE.equals(Json.at(tool, "annotations", "readOnlyHint"));
    String start =
        "  - action_type: %s\n    tier: 3%s\n    dry_run: false\n"
            .formatted(
                YamlText.string("mcp." + name),
                claimsToRead ? "  # The server claims that this tool changes nothing." : "");
    // In printable ASCII, nothing can hide from the reader, or end the block.
    String pin = "    tool_definition: |\n" + JsonWriter.pretty(tool).indent(6);
    try {
      return checked(start + DraftBounds.write(Json.object(tool, "inputSchema")) + pin);
    } catch (IllegalArgumentException e) {
      String policy = checked(start + DraftBounds.NONE + pin);
      warnings.accept("the tool " + quote(name) + " has no bounds: " + e.getMessage());
      return policy;
    }
  }

  /** The decider's own reader has the last word on what a policy may say. */
  private static String checked(String policy) {
    var unused = PolicySet.parse("policies:\n" + policy);
    return policy;
  }
}
