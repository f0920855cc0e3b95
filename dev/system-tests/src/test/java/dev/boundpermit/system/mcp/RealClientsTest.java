package dev.boundpermit.system.mcp;

import static dev.boundpermit.system.mcp.RealMcp.node;
import static dev.boundpermit.system.mcp.RealMcp.published;
import static dev.boundpermit.system.mcp.RealMcp.python;
import static dev.boundpermit.system.mcp.RealMcp.script;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.fixtures.ChildProcess;
import dev.boundpermit.fixtures.Ports;
import dev.boundpermit.server.mcp.HttpEndpoint;
import dev.boundpermit.server.mcp.upstream.McpServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The npm and Python clients, through the gateway to real servers, under drafted policies. Between
 * them the tests join stdio and HTTP in all four ways, in both eras of the protocol.
 */
@NeedsMcp
@Execution(ExecutionMode.CONCURRENT)
class RealClientsTest {
  private static final Map<String, String> DRAFTS = new ConcurrentHashMap<>();
  private static final List<ChildProcess> SERVERS = new ArrayList<>();
  private static String everything;
  private static String stateless;

  @TempDir Path folder;

  @BeforeAll
  static void startServers(@TempDir Path folder) throws Exception {
    int one = Ports.claim();
    int other = Ports.claim();
    SERVERS.add(ChildProcess.start(folder, node(script("server.cjs"), one)));
    SERVERS.add(ChildProcess.start(folder, python(script("stateless_server.py"), other)));
    // The definitions are pinned on one transport, and must match on the other too.
    DRAFTS.put("files", RealMcp.draft(RealMcp.startedBy(published("server-filesystem", folder))));
    everything = "http://127.0.0.1:" + one + "/mcp";
    stateless = "http://127.0.0.1:" + other + "/mcp";
    var unusedOne = SERVERS.get(0).awaitOutput("listening");
    var unusedOther = SERVERS.get(1).awaitOutput("Uvicorn running");
    DRAFTS.put("everything", RealMcp.draft(RealMcp.at(everything)));
    DRAFTS.put("stateless", RealMcp.draft(RealMcp.at(stateless)));
  }

  @AfterAll
  static void stopServers() {
    SERVERS.forEach(ChildProcess::close);
  }

  @ParameterizedTest
  @CsvSource({"npm, stdio", "python, http"})
  void theFilesystemServer(String client, String side) throws Exception {
    Path file = Files.createDirectory(folder.resolve("files")).resolve("note.txt");
    String policies = DRAFTS.get("files").replace("mcp.move_file", "mcp.unused");
    try (LocalDecider decider = new LocalDecider(folder, policies)) {
      List<String> seen =
          run(
              decider,
              client,
              side,
              published("server-filesystem", file.getParent()),
              "write_file {'path':'%s','content':'caf\\u00e9'}".formatted(file),
              "read_text_file {'path':'%s'}".formatted(file),
              "read_text_file {}",
              "move_file {'source':'%s','destination':'%<s.moved'}".formatted(file));

      assertThat(seen.get(0)).contains("2025-11-25", "read_text_file").doesNotContain("move_file");
      assertThat(seen.get(2)).contains("\"structuredContent\":{\"content\":\"caf");
      assertThat(seen.get(3)).contains("is missing", "\"isError\":true");
      assertThat(seen.get(4)).contains("\"error\":-32602");
      assertThat(file).content(UTF_8).isEqualTo("caf\u00e9");
      assertThat(decider.reports()).containsExactly("success", "success");
    }
  }

  @ParameterizedTest
  @CsvSource({"npm, http, stdio", "python, stdio, http", "python, http, http"})
  void theEverythingServer(String client, String side, String serverSide) throws Exception {
    List<String> calls =
        new ArrayList<>(
            List.of(
                "trigger-long-running-operation {'duration':0.2,'steps':2}",
                "trigger-sampling-request {'prompt':'hello'}",
                "trigger-elicitation-request {}",
                "get-roots-list {}",
                "get-structured-content {'location':'Chicago'}",
                "get-structured-content {'location':'Atlantis'}"));
    if (client.equals("npm")) {
      calls.addAll(
          List.of("simulate-research-query {}", "simulate-research-query {'topic':'tides'}"));
    }
    try (LocalDecider decider = new LocalDecider(folder, DRAFTS.get("everything"))) {
      Object server = serverSide.equals("http") ? everything : published("server-everything");
      List<String> seen = run(decider, client, side, server, calls.toArray(new String[0]));

      assertThat(seen.get(1)).contains("completed", "\"progress\":[1");
      assertThat(seen.get(2)).contains("the sampled text");
      assertThat(seen.get(3)).contains("Ada");
      assertThat(seen.get(4)).contains("the root");
      assertThat(seen.get(5)).contains("structuredContent");
      assertThat(seen.get(6))
          .contains("must be exactly one of")
          .doesNotContain("structuredContent");
      if (client.equals("npm")) {
        assertThat(seen.get(7)).as("a denied task").contains("is missing");
        assertThat(seen.get(8)).contains("Research Report: tides");
      }
      assertThat(decider.reports()).containsOnly("success").hasSize(client.equals("npm") ? 6 : 5);
    }
  }

  @ParameterizedTest
  @CsvSource({"stdio, stdio", "stdio, http", "http, stdio", "http, http"})
  void aStatelessServer(String side, String serverSide) throws Exception {
    try (LocalDecider decider = new LocalDecider(folder, DRAFTS.get("stateless"))) {
      Object server = serverSide.equals("http") ? stateless : python(script("stateless_server.py"));
      List<String> seen =
          run(
              decider,
              "python",
              side,
              server,
              "pay {'amount':5,'region':'Z\\u00fcrich'}",
              "pay {'amount':500,'region':'eu'}",
              "sign {}",
              "variables {}");

      assertThat(seen.get(0)).contains("2026-07-28", "pay");
      assertThat(seen.get(1)).contains("paid 5", "structuredContent", "\"progress\":[1");
      assertThat(seen.get(2)).contains("denied (bounds)", "above 100");
      assertThat(seen.get(3)).contains("signed by Ada");
      assertThat(seen.get(4)).contains("PATH").doesNotContain("PERMIT_DECIDE_KEY", "PERMIT_STORE");
      assertThat(decider.reports()).containsExactly("success", "success", "success");
    }
  }

  /**
   * Returns a line with the version and the tools that the client saw, and one for each call.
   *
   * @param server its URL, or its command
   */
  private List<String> run(
      LocalDecider decider, String client, String side, Object server, String... calls)
      throws Exception {
    if (side.equals("stdio")) {
      String option = server instanceof String ? "--upstream" : "--";
      List<String> seen =
          run(decider, client, RealMcp.gateway(folder, decider, option, server), calls);
      assertThat(folder.resolve("state/boundpermit/mcp")).isDirectoryContaining("glob:**.db");
      return seen;
    }
    McpServer upstream =
        server instanceof List<?> words
            ? RealMcp.startedBy(words.stream().map(String::valueOf).toList())
            : RealMcp.at(server.toString());
    try (HttpEndpoint endpoint = RealMcp.endpoint(decider, upstream)) {
      return run(decider, client, endpoint.start() + "/mcp", calls);
    }
  }

  private List<String> run(LocalDecider decider, String client, Object gateway, String[] calls)
      throws Exception {
    try (ChildProcess process =
        ChildProcess.start(
            folder,
            client.equals("npm") ? node(script("client.cjs")) : python(script("client.py")),
            JsonWriter.compact(gateway),
            Stream.of(calls).map(call -> call.replace('\'', '"')).toList())) {
      return decider
          .whileApproving(process::result)
          .lines()
          .filter(line -> line.startsWith("seen "))
          .toList();
    }
  }
}
