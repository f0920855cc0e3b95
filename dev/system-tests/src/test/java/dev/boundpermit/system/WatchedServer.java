package dev.boundpermit.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.cli.Main;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.fixtures.ChildJvm;
import dev.boundpermit.fixtures.ChildProcess;
import dev.boundpermit.fixtures.DecisionService;
import dev.boundpermit.fixtures.Polling;
import dev.boundpermit.fixtures.Ports;
import dev.boundpermit.fixtures.RawHttpConnection;
import dev.boundpermit.fixtures.Reply;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** One of the command's servers in a process of its own, with a management port. */
record WatchedServer(Path folder, ChildProcess process, int port, int management)
    implements AutoCloseable {
  /** Starts it and waits until it is ready. The arguments are words of a shell's command line. */
  static WatchedServer start(Path folder, String arguments) throws IOException {
    int port = Ports.claim();
    int management = Ports.claim();
    WatchedServer server =
        new WatchedServer(
            folder,
            permit(folder, arguments + " --port " + port + " --management-port " + management),
            port,
            management);
    Polling.until(
        "it is ready", () -> !server.process.isAlive() || server.get("/readyz").status() == 200);
    assertThat(server.process.isAlive()).as(server.process.output()).isTrue();
    return server;
  }

  /** Runs the command, with the keys of {@link DecisionService}. */
  static ChildProcess permit(Path folder, String arguments) throws IOException {
    return ChildProcess.start(
        folder,
        "env",
        "PERMIT_DECIDE_KEYS=" + DecisionService.AGENT,
        "PERMIT_ADMIN_KEYS=" + DecisionService.ADMIN,
        "sh",
        "-c",
        "exec \"$@\" -Xmx128m -XX:+ExitOnOutOfMemoryError -XX:+UseSerialGC -XX:TieredStopAtLevel=1 "
            + Main.class.getName()
            + ' '
            + arguments,
        "sh",
        ChildJvm.command());
  }

  Reply get(String managementPath) throws IOException {
    return RawHttpConnection.bare(management, "GET " + managementPath);
  }

  void awaitReadiness(int status, String text) {
    Polling.until(
        "readiness is " + status + " with " + text,
        () -> {
          Reply reply = get("/readyz");
          return reply.status() == status && reply.body().contains(text);
        });
  }

  void awaitMetric(String line) {
    Polling.until("the metrics have " + line, () -> get("/metrics").body().contains(line));
  }

  /** Returns the metrics, once Prometheus's own linter has passed them. */
  String checkedMetrics() throws IOException {
    String metrics = get("/metrics").body();
    Files.writeString(folder.resolve("metrics.txt"), metrics);
    assertThat(
            ChildProcess.start(folder, "sh", "-c", "promtool check metrics < metrics.txt").result())
        .isEmpty();
    return metrics;
  }

  /** Returns the one line of the request log that a response names. */
  Map<String, Object> lineOf(Reply reply) throws IOException {
    String id = "\"id\":\"" + reply.field("Permit-Log-Id") + '"';
    List<String> lines =
        process.awaitOutput(id).output().lines().filter(line -> line.contains(id)).toList();
    assertThat(lines).hasSize(1);
    return StrictJson.object(lines.get(0), JsonLimits.DEFAULT);
  }

  /** Stands in for a full disk. */
  void limitFileSize(String bytes) throws IOException {
    ChildProcess.start(folder, "prlimit", "--pid", process.id(), "--fsize=" + bytes + ':').result();
  }

  @Override
  public void close() {
    process.close();
  }
}
