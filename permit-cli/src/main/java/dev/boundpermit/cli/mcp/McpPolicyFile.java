package dev.boundpermit.cli.mcp;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.agent.internal.tools.DraftPolicies;
import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.server.mcp.upstream.ToolList;
import dev.boundpermit.server.mcp.wire.Json;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A draft of a policy file, with one policy for each tool of a server. */
public final class McpPolicyFile {
  /** The decider reads no larger file. */
  private static final int MOST_BYTES = 3 * 1024 * 1024;

  private McpPolicyFile() {}

  /** Returns the file. A tool that can have no policy is left out, with a warning. */
  public static String write(ToolList tools, Consumer<String> warnings) {
    StringBuilder policies = new StringBuilder();
    int bytes = DraftPolicies.HEAD.length() + "policies:\n".length();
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
    return DraftPolicies.HEAD + "policies:" + policies;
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
    try {
      return checked(name, tool, Json.object(tool, "inputSchema"));
    } catch (IllegalArgumentException e) {
      String policy = checked(name, tool, JsonValues.members());
      warnings.accept("the tool " + quote(name) + " has no bounds: " + e.getMessage());
      return policy;
    }
  }

  /** The decider's own reader has the last word on what a policy may say. */
  private static String checked(
      String name, Map<String, @Nullable Object> tool, Map<String, @Nullable Object> schema) {
    String policy = DraftPolicies.policy("mcp." + name, tool, schema, List.of());
    var unused = PolicySet.parse("policies:\n" + policy);
    return policy;
  }
}
