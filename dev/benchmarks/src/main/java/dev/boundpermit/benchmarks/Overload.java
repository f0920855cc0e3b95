package dev.boundpermit.benchmarks;

import static dev.boundpermit.fixtures.DecisionService.call;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import dev.boundpermit.core.internal.io.DaemonThreads;
import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.ChildProcess;
import dev.boundpermit.fixtures.Flood;
import dev.boundpermit.fixtures.Polling;
import dev.boundpermit.fixtures.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/**
 * How long other callers wait while one floods a server that has a heap of 384 MB, and how long
 * that server takes to stop. The variable {@code PERMIT_JAR} names another build of the command.
 */
final class Overload {
  private static final int MIB = 1 << 20;
  private static final int FAST_SECONDS = 6;

  /** Past the default timeout for a body, so that the moment when all are cut off is included. */
  private static final int SLOW_SECONDS = 13;

  private static final int LONGEST_STOP_SECONDS = 35;

  private final Path folder;
  private final int port = Ports.claim();

  private Overload(Path folder) throws IOException {
    this.folder = folder;
  }

  static void run(Path folder) throws Exception {
    new Overload(folder).decider();
    new Overload(folder).proxy();
  }

  @SuppressWarnings("try") // The second server only has to be running.
  private void decider() throws Exception {
    Files.writeString(
        folder.resolve("policies.yaml"),
        "policies: [{action_type: pay, tier: 1, dry_run: false, compensating_command: undo, bounds: {strict_params: false}}, {action_type: undo, tier: 3}]");
    AtomicBoolean engaged = new AtomicBoolean();
    List<Probe> probes =
        List.of(
            new Probe("another key's decide", port, 200, () -> decide("good", "{}")),
            new Probe(
                "the kill switch",
                port,
                200,
                () ->
                    call(
                        "admin",
                        "POST /v1/killswitch",
                        "{\"engaged\":" + !engaged.getAndSet(!engaged.get()) + '}')));
    String text = decide("bad", "{\"a\":\"" + "a".repeat(MIB - 100) + "\"}");
    String costly = decide("bad", Flood.listOf("{}", MIB - 100));
    String costliestServed = decide("bad", Flood.listOf("{}", MIB * 2 / 3));
    Supplier<Flood> slow = () -> Flood.trickling(port, 250, text.substring(0, text.indexOf('{')));
    try (ChildProcess server =
        start(probes, "decider serve --policies policies.yaml --db decider.db")) {
      measure("Decider, 250 slow decides", probes, SLOW_SECONDS, slow);
      measure(
          "Decider, 200 decides of 1 MiB",
          probes,
          FAST_SECONDS,
          () -> Flood.atOnce(port, 200, i -> text));
      measure(
          "Decider, 16 decides of 1 MiB of `{}`",
          probes,
          FAST_SECONDS,
          () -> Flood.atOnce(port, 16, i -> costly));
      stop("Decider, 250 slow decides", server, slow);
    }
    // A new process, since these are served one by one and would still be queued at the stop.
    try (ChildProcess unused =
        start(probes, "decider serve --policies policies.yaml --db decider.db")) {
      measure(
          "Decider, 16 decides of 0.67 MiB of `{}`",
          probes,
          FAST_SECONDS,
          () -> Flood.atOnce(port, 16, i -> costliestServed));
    }
  }

  private void proxy() throws Exception {
    Agent agent = new Agent();
    agent.save(folder);
    List<Probe> probes =
        List.of(new Probe("a valid payment", port, 201, () -> agent.order().text()));
    String head = "POST /v1/transfers HTTP/1.1\r\nHost: a\r\nContent-Length: " + MIB + "\r\n\r\n";
    String almost = head + " ".repeat(MIB - 1);
    String costly = signed(agent, MIB);
    String costliestServed = signed(agent, MIB * 2 / 3);
    Supplier<Flood> slow = () -> Flood.trickling(port, 1000, head);
    HttpServer upstream = upstream();
    try (ChildProcess server =
        start(
            probes,
            "serve --store jdbc:sqlite:permits.db --trust trust.yaml --key recipient.jwk --upstream http://127.0.0.1:"
                + upstream.getAddress().getPort())) {
      measure("Proxy, 1,000 slow requests with no permit", probes, SLOW_SECONDS, slow);
      measure(
          "Proxy, 400 requests with no permit that stall at 1 MiB",
          probes,
          FAST_SECONDS,
          () -> Flood.atOnce(port, 400, i -> almost));
      measure(
          "Proxy, 40 signed bodies of 1 MiB of `{}`",
          probes,
          FAST_SECONDS,
          () -> Flood.atOnce(port, 40, i -> costly));
      measure(
          "Proxy, 40 signed bodies of 0.67 MiB of `{}`",
          probes,
          FAST_SECONDS,
          () -> Flood.atOnce(port, 40, i -> costliestServed));
      stop("Proxy, 1,000 slow requests with no permit", server, slow);
    } finally {
      upstream.stop(0);
    }
  }

  /** Starts the load anew whenever all its callers have been answered. */
  private static void measure(String load, List<Probe> probes, int seconds, Supplier<Flood> wave)
      throws IOException {
    List<Probe.Run> runs = probes.stream().map(Probe::start).toList();
    Map<Integer, Integer> statuses = new TreeMap<>();
    long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds);
    while (System.nanoTime() < end) {
      try (Flood flood = wave.get()) {
        while (flood.unanswered() > 0 && System.nanoTime() < end) {
          Polling.pause(20);
        }
        flood
            .statusesSoFar()
            .forEach((status, count) -> statuses.merge(status, count, Integer::sum));
      }
    }
    runs.forEach(Probe.Run::stop);
    runs.forEach(run -> run.print(load));
    System.out.printf(
        "| %s: the statuses that the load got, where 0 is none | %s |  |  |%n", load, statuses);
  }

  @SuppressWarnings("try") // The load only has to be connected.
  private static void stop(String load, ChildProcess server, Supplier<Flood> slow)
      throws Exception {
    try (Flood unused = slow.get().awaitSent()) {
      Polling.pause(1500);
      long start = System.nanoTime();
      server.signal("TERM");
      while (server.isAlive()
          && System.nanoTime() - start < TimeUnit.SECONDS.toNanos(LONGEST_STOP_SECONDS)) {
        Polling.pause(10);
      }
      Ratio.of((System.nanoTime() - start) / 1e6)
          .show(load + ": time from SIGTERM to the end of the process, in ms");
    }
  }

  private ChildProcess start(List<Probe> probes, String command) throws IOException {
    String jar =
        Objects.requireNonNullElse(System.getenv("PERMIT_JAR"), "permit-cli/target/permit.jar");
    ChildProcess server =
        ChildProcess.start(
            folder,
            "env",
            "PERMIT_DECIDE_KEYS=good,bad",
            "PERMIT_ADMIN_KEYS=admin",
            Benchmarks.java(),
            "-Xmx384m",
            "-jar",
            Path.of(jar).toAbsolutePath(),
            List.of(command.split(" ", -1)),
            "--port",
            port);
    try {
      var unused = server.awaitOutput("http://127.0.0.1:" + port);
      for (Probe probe : probes) {
        probe.warmUp();
      }
      return server;
    } catch (IOException | RuntimeException | AssertionError e) {
      server.close();
      throw e;
    }
  }

  private static HttpServer upstream() throws IOException {
    System.setProperty("sun.net.httpserver.nodelay", "true");
    HttpServer upstream =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 100);
    upstream.setExecutor(Executors.newCachedThreadPool(DaemonThreads.named("upstream")));
    upstream.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.getRequestBody().readAllBytes();
            exchange.sendResponseHeaders(201, -1);
          }
        });
    upstream.start();
    return upstream;
  }

  /** Each copy of this request is verified in full, and all but the first are then repeats. */
  private static String signed(Agent agent, int bytes) {
    String action = Flood.listOf("{}", bytes);
    return agent
        .order(agent.grant("pay", action).subject("bad"))
        .body(action.getBytes(UTF_8))
        .text();
  }

  private static String decide(String key, String params) {
    return call(key, "POST /v1/decide", "{\"action_type\":\"pay\",\"params\":" + params + '}');
  }
}
