package dev.boundpermit.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.standardwebhooks.Webhook;
import com.standardwebhooks.exceptions.EmptyWebhookSecretException;
import com.standardwebhooks.exceptions.WebhookVerificationException;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.boundpermit.cli.Main;
import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.decider.Approval;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.decider.WebhookEndpoint;
import dev.boundpermit.fixtures.ChildProcess;
import dev.boundpermit.fixtures.DecisionService;
import dev.boundpermit.fixtures.NeedsServers;
import dev.boundpermit.fixtures.Polling;
import dev.boundpermit.fixtures.Ports;
import dev.boundpermit.fixtures.PostgresServer;
import dev.boundpermit.fixtures.RawHttpConnection;
import dev.boundpermit.fixtures.Reply;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * Two processes on one database send webhooks over TLS to a receiver that checks them with the
 * official library. The endpoint "mismatched" is the same receiver under a host name that its
 * certificate lacks, so it never gets an event.
 */
@Tag("load")
@NeedsServers
class WebhookNodesTest {
  private static final String POLICIES =
      "policies: [{action_type: ask, tier: 3, dry_run: false}]\n";
  private static final String SECRET =
      "whsec_" + Base64.getEncoder().encodeToString("s".repeat(32).getBytes(UTF_8));
  private static final String PASSWORD = "changeit";

  private record Event(String id, String path, String type, long row) {}

  private final List<Event> accepted = new CopyOnWriteArrayList<>();
  private final List<Exception> forgeries = new CopyOnWriteArrayList<>();
  private final List<DecisionService> nodes = new ArrayList<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();

  /** While this is closed, the receiver holds each request and then refuses it. */
  private volatile CountDownLatch open = new CountDownLatch(0);

  private final BlockingQueue<String> held = new LinkedBlockingQueue<>();
  private HttpsServer receiver;
  private String database;
  private int management;
  @TempDir Path folder;

  @BeforeEach
  void listen() throws Exception {
    ChildProcess.start(
            folder,
            Path.of(System.getProperty("java.home"), "bin", "keytool"),
            List.of("-genkeypair", "-keyalg", "EC", "-dname", "CN=localhost"),
            List.of("-keystore", "tls.p12", "-storepass", PASSWORD))
        .result();
    KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
    keys.init(
        KeyStore.getInstance(folder.resolve("tls.p12").toFile(), PASSWORD.toCharArray()),
        PASSWORD.toCharArray());
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(keys.getKeyManagers(), null, null);
    receiver = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    receiver.setHttpsConfigurator(new HttpsConfigurator(tls));
    receiver.setExecutor(threads);
    receiver.createContext("/", this::receive);
    receiver.start();

    Files.writeString(folder.resolve("policies.yaml"), POLICIES);
    Files.writeString(
        folder.resolve("webhooks.yaml"),
        """
        endpoints:
          - {name: bot, url: "https://localhost:%1$d/bot?t0ps3cret", secrets: [%2$s], timeout_seconds: 10}
          - {name: mismatched, url: "https://127.0.0.1:%1$d/no?t0ps3cret", secrets: [%2$s]}
        """
            .formatted(receiver.getAddress().getPort(), SECRET));
  }

  @AfterEach
  void stop() {
    nodes.forEach(DecisionService::close);
    receiver.stop(0);
    threads.shutdownNow();
  }

  @Test
  void onSqlite() throws Exception {
    database = "decider.db";
    loseNothing(settings -> settings.sqlite(folder.resolve(database)));
  }

  @Test
  void onPostgres() throws Exception {
    try (PostgresServer server = PostgresServer.started()) {
      PGSimpleDataSource source = new PGSimpleDataSource();
      source.setUrl(server.url());
      database = server.url();
      loseNothing(settings -> settings.postgres(source));
    }
  }

  private void loseNothing(Function<Decider.Builder, Decider> open) throws Exception {
    leaveAnOldBacklog(open);
    startTwoNodes();
    Set<Long> proposals = new HashSet<>();
    for (int i = 0; i < 30; i++) {
      proposals.add(propose(nodes.get(i % 2)));
    }
    awaitRows(proposals);
    assertThat(accepted.stream().map(Event::row)).doesNotHaveDuplicates().isSorted();
    theBacklogShows();

    String interrupted = killBothNodesWhileTheyDecideAndSend(proposals);
    // No node runs, and the command knows nothing of webhooks.
    ChildProcess.java(
            folder,
            Main.class.getName(),
            "decider",
            "killswitch",
            "on",
            "--name",
            "ada",
            "--db",
            database)
        .result();
    startTwoNodes();

    try (Decider reader = open.apply(Decider.builder())) {
      // This includes any proposal that was committed, but whose answer was lost in the kill.
      List<Long> committed = new ArrayList<>();
      for (List<Approval> page = reader.approvals().pending();
          !page.isEmpty();
          page = reader.approvals().pendingBefore(Collections.min(committed))) {
        page.forEach(approval -> committed.add(approval.id()));
      }
      assertThat(committed).containsAll(proposals);
      awaitRows(committed);
      Polling.until(
          "the kill switch is told of",
          () ->
              accepted.stream()
                  .anyMatch(
                      event ->
                          event.type().equals("kill_switch.set")
                              && event.row() > Collections.max(committed)));
    }
    assertThat(accepted.stream().map(Event::id)).contains(interrupted);
    assertThat(accepted.stream().distinct().map(Event::row)).doesNotHaveDuplicates();
    assertThat(accepted.stream().map(Event::path)).containsOnly("/bot");
    assertThat(forgeries).isEmpty();
    for (DecisionService node : nodes) {
      assertThat(node.process().output()).doesNotContain("t0ps3cret", SECRET.substring(6));
    }
  }

  /** Registers the endpoints, and leaves them an event that is ten minutes old. */
  private void leaveAnOldBacklog(Function<Decider.Builder, Decider> open) throws IOException {
    Decider.Builder earlier =
        Decider.builder()
            .policies(PolicySet.parse(POLICIES))
            .clock(Clock.offset(Clock.systemUTC(), Duration.ofMinutes(-10)));
    try (Decider decider = open.apply(earlier)) {
      decider.webhooks().start(WebhookEndpoint.load(folder.resolve("webhooks.yaml")));
    }
    try (Decider decider = open.apply(earlier)) {
      decider.setKillSwitch(false, "ada");
    }
  }

  private void theBacklogShows() throws IOException {
    DecisionService node = nodes.get(1);
    WatchedServer watched = new WatchedServer(folder, node.process(), node.port(), management);
    watched.awaitReadiness(200, "\"webhooks\":\"mismatched is ");
    watched.awaitReadiness(200, "with 31 waiting and 0 failed; at the last failure TLS failed");
    watched.awaitMetric("boundpermit_webhook_events_waiting{endpoint=\"bot\"} 0");
    assertThat(watched.checkedMetrics())
        .contains(
            "boundpermit_healthy{check=\"webhooks\"} 0",
            "boundpermit_webhook_events_waiting{endpoint=\"mismatched\"} 31",
            "boundpermit_webhook_events_failed{endpoint=\"mismatched\"} 0")
        .containsPattern("boundpermit_webhook_delay_seconds\\{endpoint=\"mismatched\"} [6-9]\\d\\d")
        .doesNotContain("t0ps3cret");
  }

  /** Returns the id of the request that was under way. */
  private String killBothNodesWhileTheyDecideAndSend(Set<Long> proposals) throws Exception {
    open = new CountDownLatch(1);
    List<Future<List<Long>>> agents = new ArrayList<>();
    for (DecisionService node : nodes) {
      agents.add(threads.submit(() -> proposeUntilKilled(node)));
    }
    String interrupted = requireNonNull(held.poll(1, TimeUnit.MINUTES));
    nodes.forEach(DecisionService::close);
    open.countDown();
    for (Future<List<Long>> agent : agents) {
      proposals.addAll(agent.get());
    }
    return interrupted;
  }

  private static List<Long> proposeUntilKilled(DecisionService node) {
    List<Long> answered = new ArrayList<>();
    try {
      while (answered.size() < 100) {
        answered.add(propose(node));
      }
      return answered;
    } catch (IOException killed) {
      return answered;
    }
  }

  private static long propose(DecisionService node) throws IOException {
    Reply reply =
        RawHttpConnection.exchange(
            node.port(),
            DecisionService.call(
                DecisionService.AGENT, "POST /v1/decide", "{\"action_type\":\"ask\"}"));
    return new Fields(DecisionService.json(reply)).count("approval_id");
  }

  private void startTwoNodes() throws IOException {
    for (int i = 0; i < 2; i++) {
      management = Ports.claim();
      nodes.add(
          DecisionService.ours(
              folder,
              List.of(
                  "-Xmx128m",
                  "-XX:+UseSerialGC",
                  "-XX:TieredStopAtLevel=1",
                  "-Djavax.net.ssl.trustStore=tls.p12",
                  "-Djavax.net.ssl.trustStorePassword=" + PASSWORD),
              "--db=" + database,
              "--webhooks=webhooks.yaml",
              "--management-port=" + management));
    }
    for (DecisionService node : nodes.subList(nodes.size() - 2, nodes.size())) {
      node.ready();
    }
  }

  private void awaitRows(Collection<Long> rows) {
    Polling.until(
        "every proposal is told of",
        () -> accepted.stream().map(Event::row).collect(Collectors.toSet()).containsAll(rows));
  }

  private void receive(HttpExchange exchange) throws IOException {
    try (exchange) {
      String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
      String id = exchange.getRequestHeaders().getFirst("webhook-id");
      new Webhook(SECRET).verify(body, exchange.getRequestHeaders());
      if (open.getCount() > 0) {
        held.add(id);
        Service.holdUntil(open);
        exchange.sendResponseHeaders(503, -1);
        return;
      }
      Fields json = new Fields(StrictJson.object(body, JsonLimits.DEFAULT));
      accepted.add(
          new Event(
              id,
              exchange.getRequestURI().getPath(),
              json.string("type"),
              json.object("data").count("ledger_row")));
      exchange.sendResponseHeaders(204, -1);
    } catch (WebhookVerificationException | EmptyWebhookSecretException e) {
      forgeries.add(e);
    }
  }
}
