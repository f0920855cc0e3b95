package dev.boundpermit.server.mcp;

import static dev.boundpermit.core.internal.json.JsonValues.members;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.agent.Outcome;
import dev.boundpermit.agent.ToolResult;
import dev.boundpermit.server.mcp.wire.Json;
import dev.boundpermit.server.mcp.wire.Message;
import dev.boundpermit.server.mcp.wire.RpcException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Translates between MCP's answers to a tool call and the routine's results and outcomes. */
final class ToolAnswers {
  private static final String PREFIX = "dev.boundpermit/";
  private static final String REPEAT =
      "This is the answer to an earlier call with the same arguments. The tool was not run again.";

  private ToolAnswers() {}

  /** Tells whether an answer is the call's last, and not a task or a request for input. */
  static boolean isFinal(Message answer) {
    Object type = answer.result().get("resultType");
    return (type == null || type.equals("complete"))
        && Json.at(answer.result(), "task", "taskId") == null;
  }

  static boolean isFailure(Message answer) {
    return answer.isError() || Boolean.TRUE.equals(answer.result().get("isError"));
  }

  /** Makes the result from which {@link #repeated} can answer an equal call. */
  static ToolResult toResult(Message answer) {
    String text = answer.withId(0).toString();
    return isFailure(answer) ? ToolResult.failure(text) : ToolResult.success(text);
  }

  /** Makes the answer for a call that the server did not answer this time. */
  static Message of(Outcome outcome, ToolRequest call) {
    return outcome
        .result()
        .flatMap(stored -> repeated(stored, call))
        .orElseGet(() -> notice(call, outcome.kind(), outcome.reason(), outcome.message()));
  }

  /**
   * Makes a result that a model can read. It is marked as an error and has no structured content,
   * and so clients do not hold it to the tool's output schema.
   */
  static Message notice(ToolRequest call, Outcome.Kind kind, String reason, String text) {
    return inVersionOf(
        call,
        members(
            "content",
            List.of(members("type", "text", "text", text)),
            "isError",
            true,
            "_meta",
            members(PREFIX + "outcome", kind.code(), PREFIX + "reason", reason)));
  }

  private static Optional<Message> repeated(String stored, ToolRequest call) {
    Message answer;
    try {
      answer = Message.parse(stored.getBytes(UTF_8));
    } catch (RpcException notAnAnswer) {
      return Optional.empty();
    }
    if (answer.isError()) {
      return Optional.of(answer);
    }
    List<@Nullable Object> content = new ArrayList<>();
    if (answer.result().get("content") instanceof List<?> given) {
      content.addAll(given);
    }
    content.add(members("type", "text", "text", REPEAT));
    Map<String, @Nullable Object> result = Json.with(answer.result(), "content", content);
    result.put("_meta", Json.with(Json.object(result, "_meta"), PREFIX + "repeat", true));
    return Optional.of(inVersionOf(call, result));
  }

  private static Message inVersionOf(ToolRequest call, Map<String, @Nullable Object> result) {
    return Message.result(
        null, call.message().isStateless() ? Json.with(result, "resultType", "complete") : result);
  }
}
