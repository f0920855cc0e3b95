package dev.boundpermit.system.mcp;

import dev.boundpermit.agent.DeciderClient;
import dev.boundpermit.core.internal.io.DaemonThreads;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.decider.Approval;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.fixtures.Polling;
import dev.boundpermit.fixtures.Ports;
import dev.boundpermit.server.decider.BearerKeys;
import dev.boundpermit.server.decider.DeciderServer;
import dev.boundpermit.server.jetty.ListenAddress;
import dev.boundpermit.server.jetty.ServerSettings;
import dev.boundpermit.server.mcp.Gateway;
import dev.boundpermit.server.mcp.GatewaySettings;
import dev.boundpermit.server.mcp.upstream.McpServer;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/** A real decider, served over HTTP from this process, and the gateways that ask it. */
final class LocalDecider implements AutoCloseable {
  static final String KEY = "the-agents-key-for-the-decider";

  final Decider decider;
  final List<String> warnings = new CopyOnWriteArrayList<>();

  private final Path folder;
  private final int port = Ports.claim();
  private @Nullable DeciderServer server;

  LocalDecider(Path folder, String policies) throws Exception {
    this.folder = folder;
    decider = Decider.builder().policies(PolicySet.parse(policies)).sqlite(folder.resolve("d.db"));
    start();
  }

  void start() throws Exception {
    server =
        new DeciderServer(
            ServerSettings.of(new ListenAddress("127.0.0.1", port)), Duration.ofSeconds(30));
    server.start(decider, new BearerKeys(KEY, "", decider::nameOfKey), List.of(), warnings::add);
  }

  void stop() {
    if (server != null) {
      server.close();
    }
  }

  String url() {
    return "http://127.0.0.1:" + port;
  }

  Gateway gateway(McpServer upstream, Duration wait, Duration timeout) {
    return new Gateway(
        new GatewaySettings(
            DeciderClient.http(URI.create(url()), KEY),
            folder.resolve("journal.db"),
            wait,
            timeout,
            Duration.ofMillis(200),
            warnings::add),
        upstream);
  }

  void ratify(String policies) {
    var unused = decider.versions().ratify(PolicySet.parse(policies), "ada");
  }

  long nextProposal() {
    Polling.until("a call is proposed", () -> !decider.approvals().pending().isEmpty());
    return decider.approvals().pending().get(0).id();
  }

  /** Runs something while a person grants every approval. */
  <T> T whileApproving(Callable<T> work) throws Exception {
    FutureTask<T> running = new FutureTask<>(work);
    DaemonThreads.start("test-client", running);
    Polling.until(
        "the client has finished",
        () -> {
          for (Approval approval : decider.approvals().pending()) {
            decider.approvals().grant(approval.id(), "ada");
          }
          return running.isDone();
        });
    return running.get();
  }

  /** Returns the outcome of each report in the ledger. */
  List<String> reports() throws IOException {
    return rows("exec_result", "outcome");
  }

  List<String> rows(String kind, String member) throws IOException {
    Path export = Files.createTempDirectory(folder, "export").resolve("ledger.jsonl");
    var unused = decider.ledger().export(export);
    return Files.readAllLines(export).stream()
        .map(line -> StrictJson.object(line, JsonLimits.HIGHEST))
        .filter(row -> kind.equals(row.get("kind")))
        .map(row -> String.valueOf(row.get(member)))
        .toList();
  }

  @Override
  public void close() {
    // Jetty would give the gateways' idle connections a second to close.
    DaemonThreads.start("test-stop", this::stop);
    decider.close();
  }
}
