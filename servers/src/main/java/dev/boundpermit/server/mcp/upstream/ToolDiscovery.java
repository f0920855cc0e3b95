package dev.boundpermit.server.mcp.upstream;

import static dev.boundpermit.core.internal.json.JsonValues.members;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.server.mcp.wire.Json;
import dev.boundpermit.server.mcp.wire.Message;
import dev.boundpermit.server.mcp.wire.RpcException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Connects to a server as a client, only to list its tools. */
public final class ToolDiscovery implements ServerConnection.Listener {
  /** A launcher may have to download the server first. */
  private static final Duration TIMEOUT = Duration.ofMinutes(2);

  /** Some servers offer a tool only to a client that could serve it. */
  private static final Map<String, @Nullable Object> CAPABILITIES =
      StrictJson.object(
          """
          {"roots": {}, "sampling": {}, "elicitation": {"form": {}, "url": {}},
           "tasks": {"requests": {"sampling": {"createMessage": {}}, "elicitation": {"create": {}}}}}
          """,
          JsonLimits.DEFAULT);

  private static final Map<String, @Nullable Object> CLIENT =
      members("name", "permit", "version", "1");

  private final ServerConnection connection;

  private ToolDiscovery(Consumer<String> warnings) {
    connection = new ServerConnection(this, warnings);
  }

  public static ToolList list(McpServer server, Consumer<String> warnings) throws IOException {
    ToolDiscovery discovery = new ToolDiscovery(warnings);
    try (ServerConnection connection = discovery.connection) {
      connection.open(server);
      ToolList tools = ToolList.fetch(connection, discovery.start(), TIMEOUT);
      if (tools.lastPage().isError()) {
        throw new IOException("the server did not list its tools: " + tools.lastPage().errorText());
      }
      return tools;
    } catch (NoAnswerException e) {
      throw new IOException("the tools could not be listed: " + e.reason(), e);
    }
  }

  @Override
  public void received(Message message, Predicate<Message> relay) {
    if (message.isRequest()) {
      connection.tell(
          switch (message.method()) {
            case "ping" -> Message.result(message.id(), members());
            case "roots/list" -> Message.result(message.id(), members("roots", List.of()));
            default ->
                Message.error(
                    message.id(), RpcException.METHOD_NOT_FOUND, "this client only lists tools");
          });
    }
  }

  @Override
  public void ended(String why) {}

  /** Tries the handshake, and returns the parameters that later requests need. */
  private Map<String, @Nullable Object> start() throws NoAnswerException {
    Map<String, @Nullable Object> hello =
        members(
            "protocolVersion", "2025-11-25", "capabilities", CAPABILITIES, "clientInfo", CLIENT);
    try {
      if (!connection.ask("initialize", hello, TIMEOUT).isError()) {
        connection.tell(Message.notification("notifications/initialized", members()));
        // A server may add tools when it is told that, so this gives it a turn to do so.
        var unused = connection.ask("ping", members(), TIMEOUT);
        return members();
      }
    } catch (NoAnswerException e) {
      if (e.mayHaveRun()) {
        throw e;
      }
    }
    return members(
        "_meta",
        members(
            Message.VERSION,
            "2026-07-28",
            Message.CAPABILITIES,
            Json.only(CAPABILITIES, name -> !name.equals("tasks")),
            Message.CLIENT_INFO,
            CLIENT));
  }
}
