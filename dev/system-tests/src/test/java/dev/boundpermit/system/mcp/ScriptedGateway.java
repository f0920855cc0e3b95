package dev.boundpermit.system.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.internal.io.DaemonThreads;
import dev.boundpermit.server.mcp.Gateway;
import dev.boundpermit.server.mcp.StdioEndpoint;
import dev.boundpermit.server.mcp.upstream.McpServer;
import dev.boundpermit.server.mcp.wire.Json;
import dev.boundpermit.server.mcp.wire.Message;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** A gateway in this process, between a client and a server that the test plays. */
@DisabledOnOs(OS.WINDOWS)
abstract class ScriptedGateway {
  static final String PAY = "{'name':'pay','description':'Pays.','inputSchema':{'type':'object'}}";
  static final String STATELESS =
      "'_meta':{'io.modelcontextprotocol/protocolVersion':'2026-07-28','io.modelcontextprotocol/clientCapabilities':{}}";
  static final String POLICIES =
      """
      policies:
        - {action_type: mcp.pay, tier: 1, dry_run: false, no_undo: it is sent,
           bounds: {numeric: {amount: {max: 100}}, optional: [amount, note]}}
        - {action_type: mcp.read, tier: 1, dry_run: false, read_only: true}
        - {action_type: mcp.wire, tier: 3, dry_run: false}
      """;
  static final int MAX_BYTES = 10_000;
  static final Duration LONG = Duration.ofSeconds(60);

  @TempDir Path folder;
  LocalDecider decider;
  ScriptedServer server;
  Gateway gateway;
  Peer client;
  Future<Optional<String>> exit;

  @BeforeEach
  void startParts() throws Exception {
    decider = new LocalDecider(folder, POLICIES);
    server = ScriptedServer.in(folder);
  }

  @AfterEach
  void stopParts() throws IOException {
    server.close();
    if (gateway != null) {
      gateway.close();
    }
    decider.close();
  }

  final void start() throws IOException {
    start(LONG, LONG);
  }

  final void start(Duration wait, Duration timeout) throws IOException {
    start(McpServer.startedBy(server.command, MAX_BYTES), wait, timeout);
  }

  final void start(McpServer upstream, Duration wait, Duration timeout) throws IOException {
    Pipe in = Pipe.open();
    Pipe out = Pipe.open();
    gateway = decider.gateway(upstream, wait, timeout);
    client = new Peer(Channels.newOutputStream(in.sink()));
    client.listenTo(() -> Channels.newInputStream(out.source()));
    FutureTask<Optional<String>> serving =
        new FutureTask<>(
            () ->
                StdioEndpoint.serve(
                    gateway,
                    Channels.newInputStream(in.source()),
                    new PrintStream(Channels.newOutputStream(out.sink()), false, UTF_8),
                    MAX_BYTES));
    exit = serving;
    DaemonThreads.start("test-gateway", serving);
  }

  /** Shows that the gateway goes on, and that neither side has been sent anything else. */
  final void assertQuiet() throws InterruptedException {
    client.send("'id':'quiet','method':'ping'");
    Message ping = server.next();
    assertThat(ping.method()).as("%s", ping).isEqualTo("ping");
    server.answer(ping, "{}");
    assertThat(client.next().id()).isEqualTo("quiet");
  }

  final List<String> listedTools() throws InterruptedException {
    client.send("'id':'list','method':'tools/list'");
    Map<String, @Nullable Object> result = client.next().result();
    assertThat(result).containsOnlyKeys("tools");
    return ((List<?>) requireNonNull(result.get("tools")))
        .stream().map(tool -> String.valueOf(Json.at(tool, "name"))).toList();
  }
}
