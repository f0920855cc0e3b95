package dev.boundpermit.system.mcp;

import static dev.boundpermit.system.mcp.Peer.outcome;
import static dev.boundpermit.system.mcp.Peer.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.boundpermit.server.mcp.upstream.McpServer;
import dev.boundpermit.server.mcp.wire.Message;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A server on HTTP that refuses, fails or breaks its streams. */
class GatewayHttpServerTest extends ScriptedGateway {
  private final BlockingQueue<HttpExchange> requests = new LinkedBlockingQueue<>();
  private HttpServer upstream;

  @BeforeEach
  void startUpstream() throws IOException {
    upstream = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    upstream.createContext("/", requests::add);
    upstream.start();
    URI url = URI.create("http://127.0.0.1:" + upstream.getAddress().getPort() + "/mcp");
    start(McpServer.at(url, Map.of("X-Key", "the servers"), MAX_BYTES), LONG, LONG);
  }

  @AfterEach
  void stopUpstream() {
    upstream.stop(0);
  }

  private HttpExchange next() throws InterruptedException {
    return requireNonNull(requests.poll(60, TimeUnit.SECONDS));
  }

  private static Object id(HttpExchange request) throws IOException {
    return requireNonNull(Message.parse(request.getRequestBody().readAllBytes()).id());
  }

  private static void respond(HttpExchange request, int status, String type, String body)
      throws IOException {
    try (request) {
      request.getResponseHeaders().add("Content-Type", type);
      request.sendResponseHeaders(status, 0);
      request.getResponseBody().write(body.replace('\'', '"').getBytes(UTF_8));
    }
  }

  @Test
  void onlyARefusalOrNoConnectionCountsAsNotDone() throws Exception {
    client.call(1, "pay", "{'amount':1}");
    HttpExchange first = next();
    assertThat(first.getRequestHeaders().getFirst("X-Key")).isEqualTo("the servers");
    assertThat(first.getRequestHeaders().toString()).doesNotContain(LocalDecider.KEY);
    respond(first, 401, "text/plain", "no");
    assertThat(text(client.next())).contains("was not carried out", "401");

    client.call(2, "pay", "{'amount':2}");
    respond(next(), 502, "text/html", "bad gateway");
    client.call(3, "pay", "{'amount':3}");
    next().close();
    client.call(4, "pay", "{'amount':4}");
    respond(next(), 200, "text/event-stream", "data: " + "x".repeat(2 * MAX_BYTES) + "\n\n");
    client.call(5, "pay", "{'amount':5}");
    respond(next(), 200, "application/json", "{");
    for (int doubts = 0; doubts < 4; doubts++) {
      assertThat(outcome(client.next())).isEqualTo("unknown");
    }
    assertThat(requests).isEmpty();

    upstream.stop(0);
    client.call(6, "pay", "{'amount':6}");
    assertThat(text(client.next())).contains("was not carried out", "could not be reached");
    assertThat(decider.reports())
        .containsExactly(
            "not_attempted", "timeout", "timeout", "timeout", "timeout", "not_attempted");
  }

  @Test
  void aBrokenStreamIsResumedAndAnEndedSessionEndsTheGateway() throws Exception {
    client.send("'id':0,'method':'initialize','params':{}");
    client.call(1, "pay", "{}");
    HttpExchange hello = next();
    hello.getResponseHeaders().add("Mcp-Session-Id", "s1");
    respond(
        hello,
        200,
        "application/json",
        "{'jsonrpc':'2.0','id':%s,'result':{'protocolVersion':'2025-11-25'}}".formatted(id(hello)));
    assertThat(client.next().result()).containsKey("protocolVersion");

    HttpExchange call = next();
    Object id = id(call);
    assertThat(call.getRequestHeaders().getFirst("Mcp-Session-Id")).isEqualTo("s1");
    assertThat(call.getRequestHeaders().getFirst("MCP-Protocol-Version")).isEqualTo("2025-11-25");
    respond(call, 200, "text/event-stream", "id: e1\r\nretry: 1\r\ndata:\r\n\r\n");
    HttpExchange rest = next();
    assertThat(rest.getRequestMethod()).isEqualTo("GET");
    assertThat(rest.getRequestHeaders().getFirst("Last-Event-ID")).isEqualTo("e1");
    respond(
        rest,
        200,
        "text/event-stream",
        "data: {'jsonrpc':'2.0','id':"
            + id
            + ",\ndata: 'result':{'content':[{'text':'caf\u00e9'}]}}\n\n");
    assertThat(text(client.next())).isEqualTo("caf\u00e9");

    client.call(2, "pay", "{}");
    respond(next(), 404, "text/plain", "gone");
    assertThat(outcome(client.next())).isEqualTo("not_done");
    assertThat(exit.get()).contains("the server has ended the session");
  }
}
