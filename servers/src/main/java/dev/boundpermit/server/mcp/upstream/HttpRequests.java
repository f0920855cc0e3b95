package dev.boundpermit.server.mcp.upstream;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.boundpermit.server.mcp.wire.McpHeaders;
import dev.boundpermit.server.mcp.wire.Message;
import dev.boundpermit.server.proxy.UpstreamClient;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.eclipse.jetty.client.BytesRequestContent;
import org.eclipse.jetty.client.Request;
import org.eclipse.jetty.client.Response;
import org.jspecify.annotations.Nullable;

/** Makes the HTTP requests of one connection, with its session's headers once it has a session. */
final class HttpRequests {
  private final UpstreamClient client;
  private final URI url;
  private final Map<String, String> given;
  private final Map<String, String> ofSession = new ConcurrentHashMap<>();

  HttpRequests(UpstreamClient client, URI url, Map<String, String> given) {
    this.client = client;
    this.url = url;
    this.given = given;
  }

  void openSession(Response initialized) {
    String id = initialized.getHeaders().get(McpHeaders.SESSION);
    if (id != null) {
      ofSession.put(McpHeaders.SESSION, id);
    }
  }

  void agreeOn(@Nullable Object version) {
    if (version instanceof String text && text.matches("[!-~]{1,100}")) {
      ofSession.put(McpHeaders.VERSION, text);
    }
  }

  boolean hasSession() {
    return ofSession.containsKey(McpHeaders.SESSION);
  }

  Request post(Message message, Map<String, String> ofArguments) {
    Map<String, String> headers = new HashMap<>();
    if (message.isStateless()) {
      headers.putAll(McpHeaders.of(message));
      headers.putAll(ofArguments);
    } else if (!message.method().equals("initialize")) {
      headers.putAll(ofSession);
    }
    headers.put("Accept", McpHeaders.JSON + ", " + McpHeaders.EVENT_STREAM);
    return request("POST", headers)
        // A connection that is used again may be closing, and a call's outcome is then in doubt.
        .tag(
            message.method().equals("tools/call")
                ? UpstreamClient.Pool.SINGLE_USE
                : UpstreamClient.Pool.KEEP_ALIVE)
        .body(new BytesRequestContent(McpHeaders.JSON, message.toString().getBytes(US_ASCII)));
  }

  /** Asks for the session's own stream, or with an event's id for the rest of that event's. */
  Request get(String lastEventId) {
    Map<String, String> headers = new HashMap<>(ofSession);
    headers.put("Accept", McpHeaders.EVENT_STREAM);
    if (!lastEventId.isEmpty()) {
      headers.put("Last-Event-ID", lastEventId);
    }
    return request("GET", headers);
  }

  Request delete() {
    return request("DELETE", ofSession);
  }

  private Request request(String method, Map<String, String> headers) {
    return client
        .newRequest(url)
        .method(method)
        .tag(UpstreamClient.Pool.SINGLE_USE)
        .idleTimeout(0, TimeUnit.SECONDS)
        .headers(
            fields -> {
              given.forEach(fields::put);
              headers.forEach(fields::put);
            });
  }
}
