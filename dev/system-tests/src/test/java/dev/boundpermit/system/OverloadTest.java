package dev.boundpermit.system;

import static dev.boundpermit.fixtures.DecisionService.ADMIN;
import static dev.boundpermit.fixtures.DecisionService.AGENT;
import static dev.boundpermit.fixtures.DecisionService.OTHER_AGENT;
import static dev.boundpermit.fixtures.DecisionService.call;
import static dev.boundpermit.fixtures.Flood.HUNG_UP;
import static dev.boundpermit.fixtures.RawHttpConnection.exchange;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.boundpermit.cli.Main;
import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.ChildProcess;
import dev.boundpermit.fixtures.DecisionService;
import dev.boundpermit.fixtures.Flood;
import dev.boundpermit.fixtures.NeedsServers;
import dev.boundpermit.fixtures.PermitRequest;
import dev.boundpermit.fixtures.Polling;
import dev.boundpermit.fixtures.Ports;
import dev.boundpermit.fixtures.RawHttpConnection;
import dev.boundpermit.fixtures.Reply;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * One caller floods a server whose process ends if its 384 MB run out, and the others are served.
 * The timeout for bodies is an hour, so no test can pass by outlasting the slow senders.
 */
@NeedsServers
@Tag("load")
@Execution(ExecutionMode.CONCURRENT)
class OverloadTest {
  private static final int MIB = 1 << 20;
  private static final int HOUR = 3600;
  private static final List<String> HEAP =
      List.of("-Xmx384m", "-XX:+ExitOnOutOfMemoryError", "-XX:TieredStopAtLevel=1");

  private final Agent agent = new Agent();
  @TempDir Path folder;

  @Test
  void largeDecidesLeaveMemoryForOthers() throws Exception {
    try (DecisionService service = decider(HOUR)) {
      int port = service.ready();
      String text = decide(AGENT, "{\"a\":\"" + "a".repeat(MIB - 100) + "\"}");
      assertThat(whileOthersAreServed(port, 200, text))
          .containsKey(200)
          .doesNotContainKeys(413, 500);
      assertThat(whileOthersAreServed(port, 16, decide(AGENT, Flood.listOf("{}", MIB - 100))))
          .containsOnlyKeys(413);
      // Each of these takes nearly a key's whole share, so they are served one after another.
      assertThat(whileOthersAreServed(port, 4, decide(AGENT, Flood.listOf("{}", MIB * 2 / 3))))
          .containsOnlyKeys(200);
      assertThat(exchange(port, text).status()).as("the memory is free again").isEqualTo(200);
    }
  }

  @Test
  void smallCallsThatNameALargeRowLeaveMemoryForOthers() throws Exception {
    try (DecisionService service = decider(HOUR)) {
      int port = service.ready();
      String start = "{\"action_type\":\"ask\",\"request_id\":\"" + UUID.randomUUID() + '"';
      // Each byte becomes six in the ledger.
      String large = start + ",\"rationale\":\"" + "\u007f".repeat(MIB - 200) + "\"}";
      assertThat(exchange(port, call(AGENT, "POST /v1/decide", large)).status()).isEqualTo(200);

      assertThat(whileOthersAreServed(port, 60, call(AGENT, "POST /v1/decide", start + '}')))
          .containsOnlyKeys(200);
    }
  }

  @Test
  void slowDecidesHoldNoThreadAndDoNotDelayAStop() throws Exception {
    try (DecisionService service = decider(HOUR);
        Flood slow = Flood.trickling(service.ready(), 250, unfinished(AGENT, 1000));
        Flood slowHeads = Flood.trickling(service.port(), 5, "POST /v1/decide HTTP/1.1\r\nA: a");
        Flood keyless = Flood.trickling(service.port(), 250, unfinished("", 1000));
        Flood stalled = Flood.atOnce(service.port(), 100, i -> unfinished(AGENT, MIB - 10))) {
      slow.awaitSent();
      stalled.awaitSent();
      slowHeads.awaitSent();
      assertThat(keyless.statuses()).containsOnlyKeys(401);
      Polling.until("the key's memory is in use", () -> stalled.statusesSoFar().containsKey(429));
      requireOthersAreServed(service.port());
      assertThat(
              exchange(service.port(), decide(OTHER_AGENT, Flood.listOf("{}", MIB * 2 / 3)))
                  .status())
          .isEqualTo(200);

      service.process().signal("TERM");
      assertThat(slow.statuses().keySet()).contains(503).isSubsetOf(429, 503);
      service.process().exitCode();
      assertThat(service.process().output()).doesNotContain("TimeoutException");
    }
  }

  @Test
  void aSlowDecideAndAHeadOfManyFieldsAreCutOff() throws Exception {
    try (DecisionService service = decider(1);
        Flood slow = Flood.trickling(service.ready(), 250, unfinished(AGENT, 1000))) {
      assertThat(slow.statuses()).containsOnlyKeys(408);
      String manyFields = "GET /v1/health HTTP/1.1\r\n" + "a: b\r\n".repeat(1000);
      assertThat(exchange(service.port(), manyFields).status()).isEqualTo(431);
      requireOthersAreServed(service.port());
    }
  }

  @Test
  void answersThatNobodyReadsDoNotFillTheHeap() throws Exception {
    try (DecisionService service = decider(HOUR)) {
      int port = service.ready();
      // Each byte becomes six in the answer, which is then too large for a socket's buffer.
      String params = "{\"a\":\"" + "\u007f".repeat(MIB * 2 / 3) + "\"}";
      Reply proposed = exchange(port, decide(AGENT, params).replace("\"pay\"", "\"ask\""));
      assertThat(proposed.body()).contains("\"proposed\"");
      String read =
          call(AGENT, "GET /v1/approvals/" + DecisionService.json(proposed).get("approval_id"), "");
      List<RawHttpConnection> unread = new ArrayList<>();
      try {
        for (int i = 0; i < 30; i++) {
          unread.add(new RawHttpConnection(port).write(read));
        }
        assertThat(exchange(port, read).status()).isEqualTo(429);
        requireOthersAreServed(port);
      } finally {
        for (RawHttpConnection line : unread) {
          line.close();
        }
      }
      Polling.until("the memory is free again", () -> exchange(port, read).status() == 200);
    }
  }

  @ParameterizedTest
  @EnumSource
  void theFilterServesPaymentsDuringAFlood(Container container) throws Exception {
    agent.save(folder);
    int port = Ports.claim();
    List<String> flags = List.of("-Xmx384m", "-Dbody.timeout=" + HOUR);
    try (ChildProcess node = Node.start(folder, container, port, "jdbc:sqlite:permits.db", flags)) {
      try (Flood slow = Flood.trickling(port, 1000, withNoPermit(1000))) {
        assertThat(slow.statuses().keySet()).contains(403).isSubsetOf(403, HUNG_UP);
        assertThat(agent.order().send(port).status()).isEqualTo(201);
      }
      requireCostlyBodiesAreBounded(port);
      assertThat(node.isAlive()).isTrue();
    }
  }

  @Test
  void theProxyServesPaymentsDuringAFlood() throws Exception {
    agent.save(folder);
    int port = Ports.claim();
    HttpServer bank =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 100);
    bank.createContext(
        "/",
        exchange -> {
          exchange.getRequestBody().readAllBytes();
          exchange.sendResponseHeaders(201, -1);
          exchange.close();
        });
    bank.start();
    try (ChildProcess proxy =
        ChildProcess.java(
                folder,
                HEAP,
                Main.class.getName(),
                "serve",
                List.of("--store", "jdbc:sqlite:permits.db", "--trust", "trust.yaml"),
                List.of("--port", port, "--body-timeout", HOUR),
                List.of("--upstream", "http://127.0.0.1:" + bank.getAddress().getPort()))
            .awaitOutput("listening on")) {
      requireCostlyBodiesAreBounded(port);
      try (Flood slow = Flood.trickling(port, 1000, withNoPermit(1000)).awaitSent();
          Flood stalled = Flood.atOnce(port, 400, i -> withNoPermit(MIB - 10)).awaitSent()) {
        assertThat(agent.order().send(port).status()).isEqualTo(201);
        assertThat(signed("{\"a\":\"" + "a".repeat(MIB - 100) + "\"}").send(port).status())
            .isEqualTo(201);
        proxy.signal("TERM");
        assertThat(slow.statuses().keySet()).isSubsetOf(403, 503);
        assertThat(stalled.statuses().keySet()).isSubsetOf(403, 503, HUNG_UP);
        proxy.exitCode();
        assertThat(proxy.output()).doesNotContain("TimeoutException", "OutOfMemoryError");
      }
    } finally {
      bank.stop(0);
    }
  }

  /** The copies of one request are verified in full, and all but the first are then repeats. */
  private void requireCostlyBodiesAreBounded(int port) throws Exception {
    PermitRequest tooCostly = agent.order().body(Flood.listOf("{}", MIB).getBytes(UTF_8));
    assertThat(whilePaymentsAreServed(port, tooCostly.text()).keySet())
        .contains(413)
        .isSubsetOf(413, 429, 503, HUNG_UP);
    PermitRequest compressed =
        agent.order().body(Flood.listOf("{}", MIB).getBytes(UTF_8)).gzipped();
    assertThat(whilePaymentsAreServed(port, compressed.text())).containsOnlyKeys(413);
    String largest = signed(Flood.listOf("{}", MIB * 2 / 3)).text();
    assertThat(whilePaymentsAreServed(port, largest).keySet()).isSubsetOf(201, 409, 429, HUNG_UP);
    Polling.until("the memory is free again", () -> exchange(port, largest).status() == 201);
  }

  private Map<Integer, Integer> whilePaymentsAreServed(int port, String request) throws Exception {
    try (Flood flood = Flood.atOnce(port, 40, i -> request)) {
      do {
        Reply paid = agent.order(agent.grant("pay", Agent.BODY).subject("other")).send(port);
        assertThat(paid.status()).as(paid.body()).isEqualTo(201);
      } while (flood.unanswered() > 0);
      return flood.statuses();
    }
  }

  private static Map<Integer, Integer> whileOthersAreServed(int port, int callers, String request)
      throws IOException {
    try (Flood flood = Flood.atOnce(port, callers, i -> request)) {
      do {
        requireOthersAreServed(port);
      } while (flood.unanswered() > 0);
      return flood.statuses();
    }
  }

  private static void requireOthersAreServed(int port) throws IOException {
    assertThat(exchange(port, decide(OTHER_AGENT, "{}")).status()).isEqualTo(200);
    assertThat(exchange(port, call(ADMIN, "POST /v1/killswitch", "{\"engaged\":false}")).status())
        .isEqualTo(200);
  }

  private DecisionService decider(int bodyTimeout) throws IOException {
    Files.writeString(
        folder.resolve("policies.yaml"),
        "policies: [{action_type: ask, tier: 3, bounds: {strict_params: false}}]");
    return DecisionService.ours(
        folder, HEAP, "--db", "decider.db", "--rate-limit", 1000, "--body-timeout", bodyTimeout);
  }

  private PermitRequest signed(String action) {
    return agent.order(agent.grant("pay", action)).body(action.getBytes(UTF_8));
  }

  private static String decide(String key, String params) {
    return call(key, "POST /v1/decide", "{\"action_type\":\"pay\",\"params\":" + params + '}');
  }

  /** Returns the start of a decide of 1 MiB. */
  private static String unfinished(String key, int bytes) {
    String whole = call(key, "POST /v1/decide", " ".repeat(MIB));
    return whole.substring(0, whole.length() - MIB + bytes);
  }

  private static String withNoPermit(int bytes) {
    return "POST /v1/transfers HTTP/1.1\r\nHost: a\r\nContent-Length: "
        + MIB
        + "\r\n\r\n"
        + " ".repeat(bytes);
  }
}
