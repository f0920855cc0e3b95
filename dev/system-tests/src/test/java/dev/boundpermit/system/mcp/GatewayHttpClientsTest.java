package dev.boundpermit.system.mcp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.fixtures.Polling;
import dev.boundpermit.fixtures.RawHttpConnection;
import dev.boundpermit.fixtures.Reply;
import dev.boundpermit.server.jetty.ListenAddress;
import dev.boundpermit.server.jetty.ServerSettings;
import dev.boundpermit.server.mcp.HttpAccess;
import dev.boundpermit.server.mcp.HttpEndpoint;
import dev.boundpermit.server.mcp.upstream.McpServer;
import dev.boundpermit.server.mcp.wire.Message;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The gateway's own side of Streamable HTTP. */
class GatewayHttpClientsTest extends ScriptedGateway {
  private static final String KEY = "the-key-that-clients-send";
  private static final String INITIALIZE = "'id':0,'method':'initialize','params':{}";
  private static final String MODERN_CALL =
      "'id':1,'method':'tools/call','params':{'name':'pay','arguments':{'note':'eu'},"
          + STATELESS
          + '}';
  private static final String MODERN =
      "MCP-Protocol-Version: 2026-07-28\nMcp-Method: tools/call\nMcp-Name: pay\n";

  /** Answers each request with an empty result, and writes its process id into a file. */
  private static final String ECHO =
      "echo $$ >>\"$0\"; exec sed -un 's/.*\"id\":\\([0-9]*\\).*/{\"jsonrpc\":\"2.0\",\"id\":\\1,\"result\":{}}/p'";

  private HttpEndpoint endpoint;
  private int port;

  @AfterEach
  void stopEndpoint() throws IOException {
    server.close();
    endpoint.close();
  }

  private void listen(List<String> command, int sessions, Duration idle) throws Exception {
    gateway = decider.gateway(McpServer.startedBy(command, MAX_BYTES), LONG, LONG);
    endpoint =
        new HttpEndpoint(
            gateway,
            ServerSettings.of(new ListenAddress("127.0.0.1", 0)),
            new HttpAccess(List.of(), KEY),
            new HttpEndpoint.Limits(MAX_BYTES, sessions, idle));
    port = URI.create(endpoint.start()).getPort();
  }

  /** Sends a request, in which a header takes the place of the usual one of its name. */
  private RawHttpConnection send(String method, String headers, String members) throws IOException {
    String body = members.isEmpty() ? "" : ("{'jsonrpc':'2.0'," + members + '}').replace('\'', '"');
    String usual =
        Stream.of(
                "Host: localhost",
                "Authorization: Bearer " + KEY,
                "Content-Type: application/json",
                "Accept: application/json")
            .filter(line -> !headers.contains(line.split(" ", 2)[0]))
            .collect(Collectors.joining("\n", "", "\n"));
    String head =
        method + " /mcp HTTP/1.1\n" + usual + headers + "Content-Length: " + body.length() + "\n\n";
    return new RawHttpConnection(port).write(head.replace("\n", "\r\n") + body);
  }

  private Reply post(String headers, String members) throws IOException {
    return reply(send("POST", headers, members));
  }

  private static Reply reply(RawHttpConnection sent) throws IOException {
    try (sent) {
      return sent.read();
    }
  }

  private static String session(Reply initialized) {
    return "Mcp-Session-Id: " + initialized.field("Mcp-Session-Id") + '\n';
  }

  private List<ProcessHandle> livingServers() throws IOException {
    return Files.readAllLines(folder.resolve("ids")).stream()
        .flatMap(id -> ProcessHandle.of(Long.parseLong(id)).stream())
        .toList();
  }

  @Test
  void refusesStrangersAndHeadersThatDisagreeWithTheBody() throws Exception {
    server.pages =
        List.of("[{'name':'pay','inputSchema':{'properties':{'note':{'x-mcp-header':'Note'}}}}]");
    listen(server.command, 2, LONG);
    String valid = MODERN + "Mcp-Param-Note: eu\n";
    Map<String, String> refusals =
        Map.of(
            valid + "Host: shop.example\n",
            "403 --allow-host",
            valid + "Origin: http://localhost:3000\n",
            "403 pages",
            valid + "Authorization: Bearer " + LocalDecider.KEY + '\n',
            "401 key",
            valid + "Content-Type: text/plain\n",
            "415 application/json",
            valid.replace("tools/call", "ping"),
            "400 -32020",
            valid.replace("pay", "read"),
            "400 -32020",
            valid + "Mcp-Name: read\n",
            "400 -32020",
            valid.replace("2026-07-28", "2025-11-25"),
            "400 -32020",
            valid.replace("eu", "us"),
            "400 -32020",
            MODERN,
            "400 -32020");
    for (Map.Entry<String, String> refusal : refusals.entrySet()) {
      Reply reply = post(refusal.getKey(), MODERN_CALL);
      String[] expected = refusal.getValue().split(" ", -1);
      assertThat(reply.status()).as(refusal.getKey()).hasToString(expected[0]);
      assertThat(reply.body()).contains(expected[1]);
    }
    assertThat(post(valid, "'note':'" + "x".repeat(MAX_BYTES) + "'").status()).isEqualTo(413);
    assertThat(post(valid, "'id':").body()).contains("-32700");
    assertThat(post(valid, MODERN_CALL.replace("'id':1,", "")).status()).isEqualTo(400);
    assertThat(decider.rows("exec_intent", "kind")).isEmpty();

    RawHttpConnection call = send("POST", valid, MODERN_CALL);
    server.answerText(server.next(), "paid");
    assertThat(reply(call).body()).contains("paid");
  }

  @Test
  void statelessClientsMayShareAnIdAndCancelByLeaving() throws Exception {
    listen(server.command, 1, LONG);
    RawHttpConnection leaves = send("POST", MODERN, MODERN_CALL);
    var unusedCall = server.next();
    RawHttpConnection stays = send("POST", MODERN, MODERN_CALL.replace("'eu'", "'us'"));
    Message second = server.next();

    leaves.close();
    Polling.until("it is in doubt", () -> decider.reports().equals(List.of("timeout")));
    server.answerText(second, "paid");

    assertThat(reply(stays).body()).contains("\"id\":1,", "paid");
    Polling.until("both are reported", () -> decider.reports().size() == 2);
    assertThat(decider.reports()).containsExactlyInAnyOrder("timeout", "success");
  }

  @Test
  void anAnswerThatDidNotReachItsClientIsKeptForTheSameCall() throws Exception {
    listen(server.command, 1, LONG);
    RawHttpConnection starting = send("POST", "", INITIALIZE);
    server.answer(server.next(), "{}");
    String session = session(reply(starting));
    String call = "'id':%d,'method':'tools/call','params':{'name':'pay'}";
    RawHttpConnection leaves = send("POST", session, call.formatted(1));
    Message sent = server.next();
    assertThat(post("", INITIALIZE).status()).as("the only session is busy").isEqualTo(503);
    leaves.close();
    server.answerText(sent, "paid");
    Polling.until("it is reported", () -> decider.reports().equals(List.of("success")));

    assertThat(post(session, call.formatted(2)).body()).contains("paid", "was not run again");

    server.close();
    Polling.until(
        "the session ends", () -> post(session, "'id':3,'method':'ping'").status() == 404);
  }

  @Test
  void sessionsAndTheirProcessesEnd() throws Exception {
    listen(List.of("sh", "-c", ECHO, folder.resolve("ids").toString()), 2, LONG);
    String ping = "'id':1,'method':'ping'";
    String oldest = session(post("", INITIALIZE));
    String deleted = session(post("", INITIALIZE));
    String newest = session(post("", INITIALIZE));
    assertThat(reply(send("DELETE", deleted, "")).status()).isEqualTo(200);

    assertThat(post("", ping).status()).isEqualTo(400);
    assertThat(post(oldest, ping).status()).isEqualTo(404);
    assertThat(post(deleted, ping).status()).isEqualTo(404);
    assertThat(post(newest, ping).status()).isEqualTo(200);
    Polling.until("two have ended", () -> livingServers().size() == 1);
    endpoint.close();
    assertThat(livingServers()).isEmpty();

    listen(List.of("sh", "-c", ECHO, folder.resolve("ids").toString()), 2, Duration.ofMillis(100));
    String idle = session(post("", INITIALIZE));
    Polling.until("it has ended", () -> livingServers().isEmpty());
    assertThat(post(idle, ping).status()).isEqualTo(404);
  }
}
