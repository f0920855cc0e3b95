package dev.boundpermit.system.mcp;

import static dev.boundpermit.system.mcp.RealMcp.node;
import static dev.boundpermit.system.mcp.RealMcp.published;
import static dev.boundpermit.system.mcp.RealMcp.script;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.fixtures.ChildProcess;
import dev.boundpermit.fixtures.Ports;
import dev.boundpermit.server.mcp.HttpEndpoint;
import dev.boundpermit.server.mcp.wire.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** MCP's conformance suite says the same of a server with the gateway before it as without. */
@NeedsMcp
class McpConformanceTest {
  @TempDir Path folder;

  @Test
  void everyServerTestHasTheSameResult() throws Exception {
    int port = Ports.claim();
    String url = "http://127.0.0.1:" + port + "/mcp";
    try (ChildProcess server = ChildProcess.start(folder, node(script("server.cjs"), port))) {
      var unused = server.awaitOutput("listening");
      String policies =
          RealMcp.draft(RealMcp.at(url))
              .replace("    tier: 3", "    no_undo: it is a test\n    tier: 1");
      try (LocalDecider decider = new LocalDecider(folder, policies);
          HttpEndpoint gateway = RealMcp.endpoint(decider, RealMcp.at(url));
          ChildProcess direct = suite(url, "direct");
          ChildProcess governed = suite(gateway.start() + "/mcp", "governed")) {
        List<String> expected = checks(direct, "direct");

        assertThat(expected).hasSizeGreaterThan(40).noneMatch(check -> check.endsWith("FAILURE"));
        assertThat(checks(governed, "governed")).containsExactlyElementsOf(expected);
        assertThat(decider.reports()).hasSizeGreaterThan(10);
      }
    }
  }

  private ChildProcess suite(String url, String results) throws IOException {
    return ChildProcess.start(
        folder, published("conformance", "server", "--url", url, "--suite", "all", "-o", results));
  }

  /** Returns each check with its result, without the entries that only log an event. */
  private List<String> checks(ChildProcess suite, String results) throws IOException {
    var unused = suite.exitCode();
    List<String> checks = new ArrayList<>();
    try (Stream<Path> files = Files.walk(folder.resolve(results))) {
      for (Path file : files.filter(one -> one.endsWith("checks.json")).toList()) {
        for (Object check :
            (List<?>)
                requireNonNull(StrictJson.value(Files.readAllBytes(file), JsonLimits.HIGHEST))) {
          checks.add(Json.at(check, "id") + " " + Json.at(check, "status"));
        }
      }
    }
    return checks.stream().filter(check -> !check.endsWith(" INFO")).sorted().toList();
  }
}
