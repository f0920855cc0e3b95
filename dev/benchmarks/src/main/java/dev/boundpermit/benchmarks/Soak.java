package dev.boundpermit.benchmarks;

import com.sun.net.httpserver.HttpServer;
import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.ChildProcess;
import dev.boundpermit.fixtures.PermitRequest;
import dev.boundpermit.fixtures.Ports;
import dev.boundpermit.fixtures.RawHttpConnection;
import dev.boundpermit.fixtures.Reply;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** Ten minutes of steady load through {@code permit serve}, on SQLite, in a heap of 256 MB. */
final class Soak {
  private static final int PER_SECOND = 300;
  private static final int MINUTES = 10;
  private static final int CALLERS = 16;

  private record Sample(double heap, double resident, double store) {}

  private Soak() {}

  static void run(Path folder) throws Exception {
    System.setProperty("sun.net.httpserver.nodelay", "true");
    HttpServer upstream =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    upstream.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.sendResponseHeaders(201, 0);
            exchange.getRequestBody().transferTo(exchange.getResponseBody());
          }
        });
    upstream.start();
    Agent agent = new Agent();
    agent.save(folder);
    int port = Ports.claim();
    try (ChildProcess server =
        ChildProcess.start(
            folder,
            Benchmarks.java(),
            "-Xmx256m",
            "-XX:+ExitOnOutOfMemoryError",
            "-jar",
            Path.of("permit-cli/target/permit.jar").toAbsolutePath(),
            List.of(
                "serve --store jdbc:sqlite:permits.db --trust trust.yaml --key recipient.jwk --retention 0"
                    .split(" ", -1)),
            "--port",
            port,
            "--upstream",
            "http://127.0.0.1:" + upstream.getAddress().getPort())) {
      var unused = server.awaitOutput("listening");
      List<Sample> samples = new ArrayList<>();
      for (int minute = 1; minute <= MINUTES; minute++) {
        aMinute(agent, port);
        samples.add(sample(folder, server));
      }
      show("the heap after a collection", samples, Sample::heap);
      show("resident memory", samples, Sample::resident);
      show("the store's files", samples, Sample::store);
    } finally {
      upstream.stop(0);
    }
  }

  private static void aMinute(Agent agent, int port) throws Exception {
    long start = System.nanoTime();
    Callers.run(
        CALLERS,
        CALLERS,
        caller -> {
          try (RawHttpConnection line = new RawHttpConnection(port)) {
            for (int i = caller; i < 60 * PER_SECOND; i += CALLERS) {
              TimeUnit.NANOSECONDS.sleep(
                  start + i * 1_000_000_000L / PER_SECOND - System.nanoTime());
              PermitRequest order =
                  agent.order(agent.grant("pay", Agent.BODY).lifetime(Duration.ofMinutes(1)));
              Reply reply = line.write(order.text()).read();
              if (reply.status() != 201) {
                throw new IllegalStateException("a request failed: " + reply);
              }
            }
          }
        });
  }

  private static Sample sample(Path folder, ChildProcess server) throws IOException {
    String classes =
        ChildProcess.start(
                folder, Benchmarks.java().resolveSibling("jcmd"), server.id(), "GC.class_histogram")
            .result()
            .strip();
    return new Sample(
        Double.parseDouble(classes.substring(classes.lastIndexOf(' '))),
        1024
            * Double.parseDouble(
                ChildProcess.start(folder, "ps", "-o", "rss=", "-p", server.id()).result()),
        (double)
            (Files.size(folder.resolve("permits.db"))
                + Files.size(folder.resolve("permits.db-wal"))));
  }

  private static void show(String what, List<Sample> samples, ToDoubleFunction<Sample> part) {
    double[] bytes = samples.stream().mapToDouble(part).toArray();
    Ratio.of(bytes[MINUTES - 1] / bytes[MINUTES / 2 - 1])
        .show(
            what
                + " at minute 10, over minute 5; MB by the minute: "
                + Arrays.stream(bytes)
                    .mapToObj(size -> String.valueOf(Math.round(size / 1048576)))
                    .collect(Collectors.joining(" ")));
  }
}
