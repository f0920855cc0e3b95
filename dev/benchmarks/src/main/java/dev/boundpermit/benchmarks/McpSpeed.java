package dev.boundpermit.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.fixtures.DecisionService;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * The MCP gateway beside onedoor's proxy. Both have the same policy, and stand before onedoor's own
 * example server, and then before one that works on calls side by side. No two calls are equal, and
 * the journal and the decider sync to disk as always.
 */
final class McpSpeed {
  private static final int CALLERS = 16;
  private static final int CALLS_IN_A_TURN = 320;
  private static final String POLICIES =
      """
      policies:
        - action_type: mcp.send_payment
          tier: 2
          dry_run: false
          compensating_command: mcp.refund
          cost_param: amount_eur
          caps: {daily_rate: 100000000, eur_day: 1000000000}
          bounds: {required: [payee, amount_eur], numeric: {amount_eur: {min: 0.01, max: 2000}}}
      """;

  private static final String SLOW_SERVER =
      """
      import json, sys, threading
      def answer(request):
          result = {"content": [{"type": "text", "text": "Sent (simulated)."}]}
          sys.stdout.write(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}) + "\\n")
          sys.stdout.flush()
      for line in sys.stdin:
          threading.Timer(0.01, answer, [json.loads(line)]).start()
      """;

  private McpSpeed() {}

  static void run(Path folder) throws Exception {
    Optional<String> python = Onedoor.python();
    if (python.isEmpty()) {
      return;
    }
    Files.writeString(folder.resolve("policies.yaml"), POLICIES);
    Files.writeString(folder.resolve("slow_server.py"), SLOW_SERVER);
    try (DecisionService decider =
        DecisionService.ours(
            folder, List.of(), "--db", "decider.db", "--rate-limit", Integer.MAX_VALUE)) {
      int port = decider.ready();
      compare(folder, python.get(), port, "onedoor.mcp.demo_server", "answers at once", 250);
      compare(folder, python.get(), port, "slow_server", "takes 10 ms", 60);
    }
  }

  /**
   * @param module the server, as a module of Python's
   * @param warmUpTurns enough for the JVMs to compile what a call uses
   */
  private static void compare(
      Path folder, String python, int decider, String module, String tool, int warmUpTurns)
      throws Exception {
    try (Client theirs =
            new Client(
                folder,
                python,
                "-m",
                "onedoor.mcp.proxy",
                "--downstream",
                python + " -m " + module,
                "--policies",
                "policies.yaml");
        Client ours =
            new Client(
                folder,
                Benchmarks.java().toString(),
                "dev.boundpermit.cli.Main",
                "mcp",
                "--decider",
                "http://127.0.0.1:" + decider,
                "--state",
                module + ".db",
                "--",
                python,
                "-m",
                module)) {
      Ratio.times(warmUpTurns, ours::turn).run();
      Ratio.byTurns(ours::turn, theirs::turn, 3, 14)
          .atLeast(3, "MCP calls of a tool that " + tool + ": times the rate of onedoor's proxy");
      for (Client client : List.of(ours, theirs)) {
        Ratio.of(2e9 * CALLS_IN_A_TURN / Ratio.nanos(Ratio.times(2, client::turn)))
            .show("calls a second, " + (client.equals(ours) ? "permit mcp" : "onedoor's proxy"));
      }
    }
  }

  /** A client on standard input and output, which keeps a call of each caller's under way. */
  private static final class Client implements AutoCloseable {
    private final Process process;
    private final Writer requests;
    private final BufferedReader answers;
    private long lastId;

    Client(Path folder, String... command) throws IOException {
      ProcessBuilder builder =
          new ProcessBuilder(command)
              .directory(folder.toFile())
              .redirectError(ProcessBuilder.Redirect.INHERIT);
      builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
      builder.environment().put("PERMIT_DECIDE_KEY", DecisionService.AGENT);
      process = builder.start();
      requests = process.outputWriter(UTF_8);
      answers = process.inputReader(UTF_8);
    }

    void turn() throws IOException {
      for (int step = 0; step < CALLS_IN_A_TURN + CALLERS; step++) {
        if (step >= CALLERS) {
          String answer = String.valueOf(answers.readLine());
          if (!answer.contains("(simulated)") || answer.contains("not run again")) {
            throw new IllegalStateException("a call failed: " + answer);
          }
        }
        if (step < CALLS_IN_A_TURN) {
          lastId++;
          requests.write(
              "{\"jsonrpc\":\"2.0\",\"id\":%d,\"method\":\"tools/call\",\"params\":{\"name\":\"send_payment\",\"arguments\":{\"payee\":\"shop-%<d\",\"amount_eur\":40}}}\n"
                  .formatted(lastId));
          requests.flush();
        }
      }
    }

    @Override
    public void close() throws IOException {
      requests.close();
      process.onExit().join();
    }
  }
}
