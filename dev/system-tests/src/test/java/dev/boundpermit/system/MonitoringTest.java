package dev.boundpermit.system;

import static dev.boundpermit.fixtures.DecisionService.ADMIN;
import static dev.boundpermit.fixtures.DecisionService.AGENT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.ChildProcess;
import dev.boundpermit.fixtures.DecisionService;
import dev.boundpermit.fixtures.NeedsServers;
import dev.boundpermit.fixtures.PermitRequest;
import dev.boundpermit.fixtures.Ports;
import dev.boundpermit.fixtures.PostgresServer;
import dev.boundpermit.fixtures.RawHttpConnection;
import dev.boundpermit.fixtures.Reply;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What an operator sees of each server: its readiness, its metrics and its request log. */
@NeedsServers
@Tag("once")
class MonitoringTest {
  private static final String DECIDER = "decider serve --policies policies.yaml --db decider.db";
  private static final String ASK = "{\"action_type\":\"pay\",\"params\":{\"iban\":\"secret\"}}";

  private final Agent agent = new Agent();
  private final int upstream = Ports.claim();
  private final Service service = new Service(upstream);
  private final String proxy =
      "serve --trust trust.yaml --key recipient.jwk --store jdbc:sqlite:permits.db --upstream http://127.0.0.1:"
          + upstream;

  @TempDir Path folder;

  MonitoringTest() throws IOException {}

  @BeforeEach
  void saveFiles() throws IOException {
    agent.save(folder);
    Files.writeString(folder.resolve("policies.yaml"), ReadinessProbesTest.POLICIES);
  }

  @AfterEach
  void stopService() {
    service.close();
  }

  @Test
  void theProxyShowsItsVerdictsAndItsTroubles() throws IOException {
    try (WatchedServer server = WatchedServer.start(folder, proxy + " --audit audit.jsonl")) {
      PermitRequest order = agent.order();
      assertThat(server.lineOf(order.send(server.port())))
          .containsEntry("caller", "agent-7")
          .containsEntry("issuer", Agent.ISSUER)
          .containsEntry("permit_id", order.permit.id())
          .containsEntry("outcome", "verified")
          .containsEntry("effect", "effected");
      assertThat(server.lineOf(order.send(server.port())))
          .containsEntry("caller", "agent-7")
          .containsEntry("outcome", "repeat");
      assertThat(server.lineOf(new Agent().order().send(server.port())))
          .containsEntry("outcome", "refused")
          .containsKeys("step", "reason")
          .doesNotContainKeys("caller", "issuer", "permit_id");
      server.lineOf(RawHttpConnection.bare(server.port(), "CHOSEN /chosen?secret"));
      assertThat(server.process().output()).doesNotContain("secret", "eyJ", "40.00");
      assertThat(server.checkedMetrics())
          .contains(
              "boundpermit_conclusions_total{outcome=\"effected\",read_only=\"false\",stored=\"true\",type=\"pay\"} 1",
              "boundpermit_conclusions_total{outcome=\"effect-unknown\",read_only=\"false\",stored=\"true\",type=\"pay\"} 0",
              "boundpermit_ready 1")
          .doesNotContainIgnoringCase("chosen", "agent-7", order.permit.id());

      Files.writeString(folder.resolve("trust.yaml"), "audience: [");
      server.awaitMetric("boundpermit_healthy{check=\"trust-file\"} 0");
      server.awaitReadiness(200, "\"warnings\":{\"trust-file\":");

      Files.move(folder.resolve("audit.jsonl"), folder.resolve("moved"));
      server.awaitReadiness(503, "\"failures\":{\"audit-log\":");
      Files.move(folder.resolve("moved"), folder.resolve("audit.jsonl"));
      server.awaitReadiness(200, "ready");

      server.limitFileSize("8000");
      server.awaitReadiness(503, "\"failures\":{\"store\":");
      server.awaitMetric("boundpermit_ready 0");
      assertThat(server.get("/livez").status()).isEqualTo(200);
    }
  }

  @Test
  void theProxySaysWhyItAnsweredInTheServicesPlace() throws IOException {
    service.close();
    try (WatchedServer server = WatchedServer.start(folder, proxy + " --open '/docs/**'")) {
      int port = server.port();
      List<String> lines = new ArrayList<>();
      for (Reply reply :
          List.of(
              RawHttpConnection.exchange(port, agent.order().head("Content-Length: 2000000")),
              RawHttpConnection.bare(port, "GET /docs/..%2Fadmin"),
              RawHttpConnection.bare(
                  port, "OPTIONS /v1/a", "Origin: null", "Access-Control-Request-Method: GET"),
              RawHttpConnection.bare(port, "GET /docs/a?secret"),
              agent.order().send(port))) {
        Map<String, Object> line = server.lineOf(reply);
        lines.add(line.get("route") + " " + line.get("outcome") + " " + line.get("reason"));
        assertThat(line.containsKey("upstream_error")).isEqualTo(reply.status() == 502);
      }
      assertThat(lines)
          .containsExactly(
              "protected unchecked too-large",
              "protected rejected ambiguous-path",
              "protected rejected preflight",
              "open failed upstream-unreachable",
              "protected verified upstream-unreachable");
      assertThat(server.process().output()).doesNotContain("secret");
    }
  }

  /** An alert on a counter's increase misses one that first appears at 1. */
  @Test
  void anActionTypeThatAReloadAddsIsCountedFromZero() throws IOException {
    try (WatchedServer server = WatchedServer.start(folder, proxy)) {
      Path trust = folder.resolve("trust.yaml");
      Files.writeString(trust, Files.readString(trust).replaceAll("\\bpay\\b", "refund"));
      server.awaitMetric(
          "boundpermit_conclusions_total{outcome=\"effect-unknown\",read_only=\"false\",stored=\"true\",type=\"refund\"} 0");
    }
  }

  @Test
  void aReportingProxyThatIsFullKeepsNoThreadForWhatItTurnsAway() throws IOException {
    List<RawHttpConnection> streams = new ArrayList<>();
    try (ScriptedService events = new ScriptedService();
        WatchedServer server =
            WatchedServer.start(
                folder,
                proxy.replace(":" + upstream, ":" + events.port())
                    + " --report-only --open '/docs/**'")) {
      events.script = (head, line) -> line.write(ScriptedService.EVENT_STREAM).readToEnd();
      // A long target counts for much memory, so a hundred such streams fill the proxy.
      String query = '?' + "x".repeat(60_000);
      String answer;
      do {
        RawHttpConnection stream = new RawHttpConnection(server.port());
        streams.add(stream);
        answer =
            stream.write("GET /docs/a" + query + " HTTP/1.1\r\nHost: a\r\n\r\n").readThrough("\n");
      } while (answer.contains("200"));
      assertThat(answer).contains("503");

      String order = agent.order().text().replaceFirst(" HTTP/", query + " HTTP/");
      assertThat(server.lineOf(RawHttpConnection.exchange(server.port(), order)))
          .containsEntry("reason", "busy");
      server.awaitMetric("boundpermit_requests_active " + (streams.size() - 1) + ".0");
    } finally {
      for (RawHttpConnection stream : streams) {
        stream.close();
      }
    }
  }

  @Test
  void aProxyThatIsToldToStopIsNotReadyAndLogsItsLastRequest() throws IOException {
    CountDownLatch released = new CountDownLatch(1);
    service.handler =
        exchange -> {
          Service.holdUntil(released);
          Service.answer(exchange, 201, "paid");
        };
    try (WatchedServer server = WatchedServer.start(folder, proxy + " --audit - > audit.out");
        RawHttpConnection caller = new RawHttpConnection(server.port())) {
      caller.write(agent.order().chunked());
      server.awaitMetric("boundpermit_requests_active 1");
      server.process().signal("TERM");
      server.awaitReadiness(503, "stopping");
      released.countDown();
      Reply paid = caller.read();
      assertThat(server.process().exitCode()).isEqualTo(143);
      assertThat(server.lineOf(paid)).containsEntry("effect", "effected");
      assertThat(Files.readString(folder.resolve("audit.out")))
          .contains("verified")
          .doesNotContain(paid.field("Permit-Log-Id"));
    }
  }

  @Test
  void theDeciderShowsWhoCalledAndWhyTheyWereTurnedAway() throws IOException {
    try (WatchedServer server = WatchedServer.start(folder, DECIDER + " --shutdown-delay 600")) {
      Reply decided = call(server, AGENT, "POST /v1/decide", ASK);
      Object caller = server.lineOf(decided).get("caller");
      assertThat(caller).asString().startsWith("key:");
      assertThat(server.lineOf(decided))
          .containsEntry("outcome", "denied")
          .containsEntry("reason", DecisionService.json(decided).get("reason"))
          .containsEntry("request_id", DecisionService.json(decided).get("request_id"));
      assertThat(server.lineOf(call(server, "", "POST /v1/decide", ASK)))
          .containsEntry("status", BigInteger.valueOf(401))
          .containsEntry("reason", "no-key");
      assertThat(server.lineOf(call(server, "secret", "POST /v1/decide", ASK)))
          .containsEntry("reason", "unknown-key")
          .doesNotContainKey("caller");
      assertThat(server.lineOf(call(server, AGENT, "POST /v1/approvals/77777/grant", "{}")))
          .containsEntry("reason", "wrong-role")
          .containsEntry("caller", caller);
      assertThat(server.lineOf(call(server, ADMIN, "POST /v1/killswitch", "{\"engaged\":true}")))
          .containsEntry("kill_switch", "on");
      assertThat(server.process().output()).doesNotContain("secret", AGENT);
      server.awaitMetric("boundpermit_kill_switch_engaged 1");
      assertThat(server.checkedMetrics())
          .contains(
              "boundpermit_requests_total{outcome=\"rejected\",reason=\"wrong-role\",route=\"/v1/approvals/{id}/grant\",status=\"403\"} 1")
          .doesNotContain("/77777", "key:");
      assertThat(call(server, "", "GET /metrics", "").status()).isEqualTo(404);

      server.limitFileSize("100");
      server.awaitReadiness(503, "\"failures\":{\"database\":");
      assertThat(call(server, "", "GET /v1/health", "").status()).isEqualTo(503);
      server.awaitReadiness(503, "the request log is losing lines: File too large");
      assertThat(server.get("/metrics").body())
          .containsPattern("boundpermit_log_lines_lost_total\\{log=\"requests\"} [1-9]");
      server.limitFileSize("unlimited");
      server.lineOf(call(server, "", "GET /v1/health", ""));
      server.process().awaitOutput("\"lost_lines\":");
      server.awaitReadiness(200, "ready");

      server.process().signal("TERM");
      server.awaitReadiness(503, "stopping");
      assertThat(call(server, AGENT, "POST /v1/decide", ASK).status()).isEqualTo(200);
    }
  }

  @Test
  void aDeciderWhoseDatabaseHangsStillAnswersItsOperator() throws Exception {
    try (PostgresServer database = PostgresServer.started();
        WatchedServer server =
            WatchedServer.start(
                folder, DECIDER.replace("decider.db", '\'' + database.url() + '\''))) {
      database.process().signal("STOP");
      server.awaitReadiness(503, "did not answer within");
      server.awaitMetric("boundpermit_kill_switch_engaged NaN");
      assertThat(server.checkedMetrics()).contains("boundpermit_healthy{check=\"database\"} 0");
      assertThat(server.get("/livez").status()).isEqualTo(200);
      database.process().signal("CONT");
      server.awaitMetric("boundpermit_kill_switch_engaged 0");
      server.awaitReadiness(200, "ready");
    }
  }

  @Test
  void theStatusServerIsReadyOnlyWhileItCanSign() throws IOException {
    try (WatchedServer server =
        WatchedServer.start(
            folder,
            "status serve --key recipient.jwk --status status.db --status-uri https://issuer.example/")) {
      assertThat(server.lineOf(RawHttpConnection.bare(server.port(), "GET /none")))
          .containsEntry("reason", "not-found");
      assertThat(server.checkedMetrics()).contains("route=\"status-list\"");
      Files.delete(folder.resolve("recipient.jwk"));
      server.awaitReadiness(503, "recipient.jwk");
    }
  }

  @Test
  @SuppressWarnings("try") // The pipe only has to be open, and not read.
  void aPipeThatNobodyReadsHoldsUpNeitherRequestsNorTheStop() throws IOException {
    ChildProcess.start(folder, "mkfifo", "pipe").result();
    try (RandomAccessFile pipe = new RandomAccessFile(folder.resolve("pipe").toFile(), "rw");
        WatchedServer server = WatchedServer.start(folder, proxy + " > pipe 2>&1");
        RawHttpConnection caller = new RawHttpConnection(server.port())) {
      // Each is a line in both logs, and together they fill a pipe several times over.
      String refused = "GET /" + "x".repeat(200) + " HTTP/1.1\r\nHost: a\r\n\r\n";
      for (int i = 0; i < 500; i++) {
        assertThat(caller.write(refused).read().status()).isEqualTo(403);
      }
      assertThat(agent.order().send(server.port()).status()).isEqualTo(201);
      server.process().signal("TERM");
      assertThat(server.process().exitCode()).isEqualTo(143);
    }
  }

  private static Reply call(WatchedServer server, String key, String methodAndPath, String body)
      throws IOException {
    return RawHttpConnection.exchange(
        server.port(), DecisionService.call(key, methodAndPath, body));
  }
}
