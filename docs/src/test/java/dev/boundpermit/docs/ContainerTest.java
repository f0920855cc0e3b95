package dev.boundpermit.docs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.net.httpserver.HttpServer;
import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.ChildProcess;
import dev.boundpermit.fixtures.NeedsServers;
import dev.boundpermit.fixtures.Polling;
import dev.boundpermit.fixtures.Ports;
import dev.boundpermit.fixtures.RawHttpConnection;
import dev.boundpermit.fixtures.Reply;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs the Dockerfile's commands as its user, who can write only the data folder. */
@NeedsServers
@Timeout(180)
class ContainerTest {
  private static final Agent AGENT = new Agent();
  private static final List<String> KEYS =
      List.of("PERMIT_DECIDE_KEYS=agent-secret", "PERMIT_ADMIN_KEYS=admin-secret");

  @TempDir static Path folder;
  private static ImageFolder image;

  @BeforeAll
  static void build() throws IOException {
    assumeTrue(Files.exists(Page.ROOT.resolve("permit-cli/target/permit.jar")), "there is no jar");
    assumeTrue(System.getProperty("user.name").equals("root"), "a build needs root");
    image = new ImageFolder(folder);
    Path config = Files.createDirectory(image.path("/config"));
    AGENT.save(config);
    Files.writeString(
        config.resolve("policies.yaml"), "policies: [{action_type: pay, tier: 3, dry_run: false}]");
    ChildProcess.start(folder, "chmod", "-R", "a+rX", config).result();
  }

  @Test
  void theNativeLibrariesLoadAndTheHeapTakesMostOfTheMemory() throws IOException {
    String output =
        image.run(List.of("JDK_JAVA_OPTIONS=-XX:MaxRAM=1000m -XX:+PrintFlagsFinal"), "-V").result();
    assertThat(output).contains("Ed25519 checks: Amazon Corretto");
    assertThat(output).containsPattern(" MaxHeapSize += " + 600 * 1024 * 1024 + ' ');
  }

  @Test
  void theProxyFinishesAPaymentAfterSigterm() throws Exception {
    CompletableFuture<Boolean> arrived = new CompletableFuture<>();
    CompletableFuture<Boolean> mayAnswer = new CompletableFuture<>();
    HttpServer service =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    service.createContext(
        "/",
        exchange -> {
          try (exchange) {
            arrived.complete(true);
            mayAnswer.join();
            exchange.sendResponseHeaders(201, -1);
          }
        });
    service.start();
    int port = Ports.claim();
    int management = Ports.claim();
    try (ChildProcess proxy = proxy(port, management, service.getAddress().getPort(), "paying")) {
      assertThat(Path.of("/proc/" + proxy.id() + "/status"))
          .content()
          .containsPattern("Name:\\sjava")
          .containsPattern("Uid:\\s10001");
      FutureTask<Reply> payment = new FutureTask<>(() -> AGENT.order().send(port));
      new Thread(payment).start();
      Polling.until("the service has the payment", arrived::isDone);
      proxy.signal("TERM");
      Polling.until("it is stopping", () -> !isReady(management));
      mayAnswer.complete(true);
      assertThat(payment.get().status()).isEqualTo(201);
      assertThat(proxy.exitCode()).isEqualTo(143);
      assertThat(proxy.output()).doesNotContain("WARN", "ERROR");
    } finally {
      mayAnswer.complete(true);
      service.stop(0);
    }
    assertThat(image.path("/data/paying.jsonl")).content().contains("\"effected\"");
  }

  @Test
  void theDeciderRestartsWithoutItsPoliciesAndBothServersHaveTheMetricsOfTheAlerts()
      throws IOException {
    int port = Ports.claim();
    int management = Ports.claim();
    String serve =
        "decider serve --db=decider.db --port=%d --management-port=%d".formatted(port, management);
    try (ChildProcess first = image.run(KEYS, serve + " --policies=../config/policies.yaml")) {
      first.awaitOutput("listening");
    }
    String metrics;
    try (ChildProcess decider = image.run(KEYS, serve)) {
      decider.awaitOutput("listening");
      Polling.until("it is ready", () -> isReady(management));
      assertThat(RawHttpConnection.bare(port, "GET /v1/health").status()).isEqualTo(200);
      metrics = RawHttpConnection.bare(management, "GET /metrics").body();
      assertNothingWasUnpacked();
    }
    try (ChildProcess proxy = proxy(port, management, Ports.claim(), "idle")) {
      assertThat(AGENT.order().send(port).status()).as(proxy.output()).isEqualTo(502);
      metrics += RawHttpConnection.bare(management, "GET /metrics").body();
    }
    // These servers have no certificate and no webhook endpoint, and so no metrics of either.
    assertThat(metricsIn(metrics))
        .containsAll(
            metricsIn(Files.readString(AlertRulesTest.FOLDER.resolve("alerts.yaml"))).stream()
                .filter(name -> !name.matches("boundpermit_(tls|webhook)_.*"))
                .toList());
  }

  private static ChildProcess proxy(int port, int management, int upstream, String name)
      throws IOException {
    ChildProcess proxy =
        image.run(
            List.of("PERMIT_STORE=jdbc:sqlite:" + name + ".db"),
            "serve --trust=../config/trust.yaml --key=../config/recipient.jwk --audit=%s.jsonl"
                    .formatted(name)
                + " --port=%d --management-port=%d --upstream=http://127.0.0.1:%d"
                    .formatted(port, management, upstream));
    proxy.awaitOutput("listening");
    Polling.until("it is ready", () -> isReady(management));
    return proxy;
  }

  private static boolean isReady(int management) {
    try {
      return RawHttpConnection.bare(management, "GET /readyz").status() == 200;
    } catch (IOException closed) {
      return false;
    }
  }

  private static void assertNothingWasUnpacked() throws IOException {
    assertThat(image.path("/tmp")).isEmptyDirectory();
    try (Stream<Path> files = Files.list(image.path("/data"))) {
      assertThat(files).isNotEmpty().noneMatch(file -> file.toString().contains(".so"));
    }
  }

  private static List<String> metricsIn(String text) {
    return Pattern.compile("(boundpermit|jvm|process)_\\w+")
        .matcher(text)
        .results()
        .map(MatchResult::group)
        .distinct()
        .toList();
  }
}
