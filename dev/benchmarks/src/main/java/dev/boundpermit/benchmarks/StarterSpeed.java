package dev.boundpermit.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.ChildProcess;
import dev.boundpermit.fixtures.Ports;
import dev.boundpermit.fixtures.RawHttpConnection;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/** The Spring Boot starter beside Spring Security's resource server with DPoP, on one endpoint. */
final class StarterSpeed {
  private static final int WARM_UP_TURNS = 12;
  private static final int ROUNDS = 7;
  private static final int TURN = 2000;

  private StarterSpeed() {}

  static void run(Path folder) throws Exception {
    Agent agent = new Agent();
    agent.save(folder);
    DpopClient client = new DpopClient();
    HttpServer keys = serve(client.issuerKeySet());
    int ourPort = Ports.claim();
    int theirPort = Ports.claim();
    String keysAt =
        "--spring.security.oauth2.resourceserver.jwt.jwk-set-uri=http://127.0.0.1:"
            + keys.getAddress().getPort();
    try (ChildProcess ours = start(folder, "permit", ourPort, List.of());
        ChildProcess theirs = start(folder, "dpop", theirPort, List.of(keysAt))) {
      String permitted = Traffic.payments(agent, 0, 1).get(0);
      requireRefusal(ourPort, permitted.replace("shop-0", "shop-1"));
      String proved = client.request(0);
      var unused = Load.of(theirPort, List.of(proved));
      requireRefusal(theirPort, proved);

      double[] ourRates = new double[WARM_UP_TURNS + ROUNDS];
      double[] theirRates = new double[ourRates.length];
      for (int i = 0; i < ourRates.length; i++) {
        ourRates[i] = Load.of(ourPort, Traffic.payments(agent, 0, TURN)).perSecond();
        theirRates[i] =
            Load.of(
                    theirPort,
                    IntStream.range(0, TURN).parallel().mapToObj(client::request).toList())
                .perSecond();
      }
      measured(i -> ourRates[i] / theirRates[i])
          .atLeast(2, "the starter's requests a second, over Spring Security's with DPoP");
      measured(i -> ourRates[i]).show("requests a second through the starter");
      measured(i -> theirRates[i]).show("requests a second through Spring Security");
      if (!ours.isAlive() || !theirs.isAlive()) {
        throw new IllegalStateException("an application has ended");
      }
    } finally {
      keys.stop(0);
    }
  }

  private static Ratio measured(IntToDoubleFunction ofTurn) {
    return Ratio.of(
        IntStream.range(WARM_UP_TURNS, WARM_UP_TURNS + ROUNDS).mapToDouble(ofTurn).toArray());
  }

  /** Shows that the endpoint is protected. */
  private static void requireRefusal(int port, String request) throws IOException {
    int status = RawHttpConnection.exchange(port, request).status();
    if (status != 401 && status != 403) {
      throw new IllegalStateException("a bad request got " + status);
    }
  }

  private static ChildProcess start(Path folder, String profile, int port, List<String> settings)
      throws IOException {
    return ChildProcess.start(
            folder,
            Benchmarks.java(),
            "-jar",
            Path.of("dev/benchmark-api/target/api.jar").toAbsolutePath(),
            "--spring.profiles.active=" + profile,
            "--server.port=" + port,
            settings)
        .awaitOutput("Started TransferApi");
  }

  private static HttpServer serve(String json) throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.getResponseHeaders().set("Content-Type", "application/json");
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(json.getBytes(UTF_8));
          }
        });
    server.start();
    return server;
  }
}
