package dev.boundpermit.system.mcp;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.cli.mcp.McpPolicyFile;
import dev.boundpermit.server.jetty.ListenAddress;
import dev.boundpermit.server.jetty.ServerSettings;
import dev.boundpermit.server.mcp.HttpAccess;
import dev.boundpermit.server.mcp.HttpEndpoint;
import dev.boundpermit.server.mcp.upstream.McpServer;
import dev.boundpermit.server.mcp.upstream.ToolDiscovery;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The commands that start the real MCP clients and servers, and the permit command. */
final class RealMcp {
  private RealMcp() {}

  static List<String> node(Object... arguments) {
    return command(
        List.of("env", "NODE_PATH=" + System.getenv("MCP_MODULES"), System.getenv("MCP_NODE")),
        arguments);
  }

  static List<String> python(Object... arguments) {
    return command(List.of(System.getenv("ONEDOOR_PYTHON")), arguments);
  }

  /** Runs a program that the npm scope {@code @modelcontextprotocol} publishes. */
  static List<String> published(String name, Object... arguments) {
    Path main =
        Path.of(System.getenv("MCP_MODULES"), "@modelcontextprotocol", name, "dist", "index.js");
    return command(node(main), arguments);
  }

  static Path script(String name) throws URISyntaxException {
    return Path.of(requireNonNull(RealMcp.class.getResource("/mcp/" + name)).toURI());
  }

  /** Runs {@code permit mcp} with the agent's key, and with its state in a folder. */
  static List<String> gateway(Path folder, LocalDecider decider, Object... arguments) {
    return command(
        List.of(
            "env",
            "PERMIT_DECIDE_KEY=" + LocalDecider.KEY,
            "PERMIT_STORE=another-secret",
            "XDG_STATE_HOME=" + folder.resolve("state"),
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-cp",
            System.getProperty("java.class.path"),
            "dev.boundpermit.cli.Main",
            "mcp",
            "--decider",
            decider.url()),
        arguments);
  }

  /** Returns what {@code permit mcp policies} prints for a server, and closes the server. */
  static String draft(McpServer server) throws IOException {
    try (server) {
      List<String> warnings = new ArrayList<>();
      String draft = McpPolicyFile.write(ToolDiscovery.list(server, warnings::add), warnings::add);
      assertThat(warnings).isEmpty();
      return draft;
    }
  }

  static McpServer startedBy(List<String> command) {
    return McpServer.startedBy(command, 1 << 20);
  }

  static McpServer at(String url) {
    return McpServer.at(URI.create(url), Map.of(), 1 << 20);
  }

  static HttpEndpoint endpoint(LocalDecider decider, McpServer server) {
    Duration minute = Duration.ofMinutes(1);
    return new HttpEndpoint(
        decider.gateway(server, minute, minute),
        ServerSettings.of(new ListenAddress("127.0.0.1", 0)),
        new HttpAccess(List.of(), null),
        new HttpEndpoint.Limits(1 << 20, 16, minute));
  }

  private static List<String> command(List<String> start, Object... more) {
    return Stream.concat(
            start.stream(),
            Stream.of(more)
                .flatMap(word -> word instanceof List<?> words ? words.stream() : Stream.of(word)))
        .map(String::valueOf)
        .toList();
  }
}
