package dev.boundpermit.server.mcp;

import static dev.boundpermit.core.internal.text.Text.quote;
import static dev.boundpermit.server.mcp.wire.RpcException.INVALID_PARAMS;

import dev.boundpermit.server.mcp.wire.Json;
import dev.boundpermit.server.mcp.wire.Message;
import dev.boundpermit.server.mcp.wire.RpcException;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A well-formed {@code tools/call}, in which no member could be taken for its name or arguments.
 */
record ToolRequest(Message message, String name, Map<String, @Nullable Object> arguments) {
  static final String STATE = "requestState";

  private static final Set<String> MEMBERS =
      Set.of("name", "arguments", "_meta", "task", "inputResponses", STATE);

  /** Reads a call, or throws {@link RpcException}. */
  static ToolRequest of(Message message) {
    Map<String, @Nullable Object> params = message.params();
    params.forEach(
        (member, value) -> {
          if (!MEMBERS.contains(member)) {
            throw new RpcException(
                INVALID_PARAMS, "a tool call cannot have the member " + quote(member));
          } else if (!member.equals("name")
              && !member.equals(STATE)
              && value != null
              && !(value instanceof Map)) {
            throw new RpcException(INVALID_PARAMS, member + " must be an object");
          }
        });
    if (!(params.get("name") instanceof String name) || name.isEmpty()) {
      throw new RpcException(INVALID_PARAMS, "a tool call needs the tool's name, as a string");
    }
    return new ToolRequest(message, name, Json.object(params, "arguments"));
  }

  /** Tells whether it claims to bring the input that an earlier call was asked for. */
  boolean continues() {
    return message.params().get(STATE) != null || message.params().get("inputResponses") != null;
  }

  /** Tells whether the client expects a task for an answer, as it may in version 2025-11-25. */
  boolean wantsTask() {
    return message.params().get("task") != null && !message.isStateless();
  }

  /** A server that knows both eras would take a continuation in the other one for a new call. */
  boolean isContinuedBy(ToolRequest next) {
    return name.equals(next.name)
        && arguments.equals(next.arguments)
        && message.isStateless() == next.message.isStateless();
  }

  /**
   * Returns the message for the server, with exactly the arguments that were decided on.
   *
   * @param state the server's own {@code requestState}, if it gave one
   */
  Message toServer(@Nullable Object state) {
    Map<String, @Nullable Object> params = Json.with(message.params(), "arguments", arguments);
    params.put(STATE, state);
    params.values().removeIf(Objects::isNull);
    return message.withParams(params);
  }
}
