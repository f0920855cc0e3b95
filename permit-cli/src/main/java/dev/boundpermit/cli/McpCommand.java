package dev.boundpermit.cli;

import dev.boundpermit.agent.JournalFile;
import dev.boundpermit.core.internal.io.DurableFiles;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.server.log.ServerLogs;
import dev.boundpermit.server.management.HealthCheck;
import dev.boundpermit.server.mcp.Gateway;
import dev.boundpermit.server.mcp.GatewaySettings;
import dev.boundpermit.server.mcp.HttpAccess;
import dev.boundpermit.server.mcp.HttpEndpoint;
import dev.boundpermit.server.mcp.StdioEndpoint;
import dev.boundpermit.server.mcp.upstream.McpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "mcp",
    description = {
      "Stands between an MCP client and an MCP server, and lets a tool run only if the decider permits the call.",
      "The agent's key for the decider is in PERMIT_DECIDE_KEY. The client is on standard input and output, or with --port on HTTP."
    })
final class McpCommand extends Subcommand {
  private static final String CLIENT_KEY = "PERMIT_MCP_KEY";
  private static final int SHORTEST_CLIENT_KEY = 16;
  private static final int DAY_SECONDS = 86_400;
  private static final Duration POLICY_INTERVAL = Duration.ofSeconds(10);

  // As a mixin, it would demand --decider of "permit mcp policies" too.
  @ArgGroup(exclusive = false)
  private @Nullable AgentOptions asking;

  @Option(
      names = "--timeout",
      paramLabel = "SECONDS",
      description =
          "How long a call waits for a server that shows no progress, before its outcome is unknown. Default: 300.")
  private int timeout = 300;

  @Option(
      names = "--state",
      paramLabel = "FILE",
      description =
          "The journal of calls. Default: boundpermit/mcp/calls.db under XDG_STATE_HOME or ~/.local/state.")
  private @Nullable Path state;

  @Option(
      names = "--max-request",
      paramLabel = "BYTES",
      description = "The largest message from the client. Default: 4194304.")
  private int maxRequest = 4 * 1024 * 1024;

  @Mixin private McpServerOptions server;

  @ArgGroup(exclusive = false, heading = "%nFor clients on HTTP:%n")
  private @Nullable ListenOptions listening;

  @ArgGroup(exclusive = false)
  private @Nullable HttpOptions http;

  static final class HttpOptions {
    @Option(
        names = "--allow-host",
        paramLabel = "NAME",
        description =
            "A name by which clients reach the gateway, besides loopback's and --host. May be repeated.")
    private List<String> hosts = new ArrayList<>();

    @Option(
        names = "--max-sessions",
        paramLabel = "N",
        description = "How many sessions there may be. Each starts COMMAND anew. Default: 16.")
    private int sessions = 16;

    @Option(
        names = "--idle-timeout",
        paramLabel = "SECONDS",
        description = "How long a session with no request and no open stream lasts. Default: 1800.")
    private int idleTimeout = 1800;
  }

  McpCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() throws Exception {
    var unused = McpServerOptions.checkedSize("--max-request", maxRequest);
    if (listening != null) {
      return serveHttp(listening, Objects.requireNonNullElseGet(http, HttpOptions::new));
    } else if (http != null) {
      throw new FormatException("--allow-host, --max-sessions and --idle-timeout need --port");
    }
    // A client that does not read standard error must not hold a call up.
    try (ServerLogs logs = new ServerLogs(null, terminal.err());
        Gateway gateway =
            gateway(
                new Terminal(terminal.in(), terminal.out(), logs.messages(), () -> false)::warn)) {
      Runtime.getRuntime().addShutdownHook(new Thread(gateway::close));
      Optional<String> fault =
          StdioEndpoint.serve(gateway, terminal.in(), terminal.out(), maxRequest);
      fault.ifPresent(terminal::warn);
      return fault.isPresent() ? Exit.COULD_NOT_CHECK : Exit.OK;
    }
  }

  private int serveHttp(ListenOptions listening, HttpOptions http) throws Exception {
    HttpAccess access = access(listening.address().host(), http);
    if (http.sessions < 1) {
      throw new FormatException("--max-sessions must be at least 1");
    }
    HttpEndpoint.Limits limits =
        new HttpEndpoint.Limits(
            maxRequest, http.sessions, seconds("--idle-timeout", http.idleTimeout));
    try (ServerProcess process = ServerProcess.open(this, listening, false);
        Gateway gateway = gateway(process::warn);
        HttpEndpoint endpoint = new HttpEndpoint(gateway, process.settings(), access, limits)) {
      process.monitoring().readiness().add(HealthCheck.warning("decider", gateway::failure));
      process.serving(endpoint.start(), endpoint::close);
      endpoint.join();
    }
    return Exit.OK;
  }

  private static HttpAccess access(String host, HttpOptions http) throws IOException {
    String key = System.getenv(CLIENT_KEY);
    if (key != null && !key.matches("[!-~]{" + SHORTEST_CLIENT_KEY + ",}")) {
      throw new FormatException(
          CLIENT_KEY
              + " must have at least "
              + SHORTEST_CLIENT_KEY
              + " characters of ASCII, and no space");
    } else if (key != null && key.equals(System.getenv(AgentOptions.KEY_VARIABLE))) {
      throw new FormatException(CLIENT_KEY + " must differ from " + AgentOptions.KEY_VARIABLE);
    } else if (key == null
        && !(http.hosts.isEmpty() && InetAddress.getByName(host).isLoopbackAddress())) {
      throw new FormatException(
          "whoever reaches the gateway acts as the agent, so beyond loopback set "
              + CLIENT_KEY
              + " to a key that clients must send");
    }
    return new HttpAccess(Stream.concat(Stream.of(host), http.hosts.stream()).toList(), key);
  }

  private Gateway gateway(Consumer<String> warnings) throws IOException {
    if (asking == null) {
      throw new FormatException("--decider is missing; see permit mcp --help");
    }
    Duration approvalWait = asking.approvalWait();
    Duration silence = seconds("--timeout", timeout);
    McpServer upstream = server.open();
    GatewaySettings settings =
        new GatewaySettings(
            asking.client(), journal(warnings), approvalWait, silence, POLICY_INTERVAL, warnings);
    return new Gateway(settings, upstream);
  }

  /**
   * Creates the file for its owner alone, since it holds the arguments and results of calls. All
   * servers share the default, because one server's command can be spelled in many ways.
   */
  private Path journal(Consumer<String> warnings) throws IOException {
    Path file = state;
    if (file == null) {
      Path home = Path.of(System.getenv().getOrDefault("XDG_STATE_HOME", ""));
      if (!home.isAbsolute()) {
        home =
            Path.of(
                System.getenv().getOrDefault("HOME", System.getProperty("user.home")),
                ".local",
                "state");
      }
      file =
          Files.createDirectories(home.resolve("boundpermit").resolve("mcp")).resolve("calls.db");
    }
    AgentOptions.warnIfNew(file, warnings);
    DurableFiles.createPrivate(file);
    // The gateway opens it only when the decider has answered, which is too late to stop.
    JournalFile.open(file).close();
    return file.toAbsolutePath();
  }

  private static Duration seconds(String option, int value) {
    if (value < 1 || value > DAY_SECONDS) {
      throw new FormatException(option + " is from 1 to " + DAY_SECONDS);
    }
    return Duration.ofSeconds(value);
  }
}
