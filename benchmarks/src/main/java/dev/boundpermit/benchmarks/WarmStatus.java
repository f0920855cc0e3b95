package dev.boundpermit.benchmarks;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.sun.net.httpserver.HttpServer;
import dev.boundpermit.issuer.StatusRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * A status-checked request with its list in the cache, against a time-bounded one. The difference
 * is smaller than that between two JVMs, so they take turns of a few milliseconds in one.
 */
final class WarmStatus {
  private static final int TURN = 16;
  private static final int WARM_UP_ROUNDS = 12;
  private static final int ROUNDS = 15;

  private WarmStatus() {}

  static void run() throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.start();
    Path folder = Files.createTempDirectory(Path.of("benchmarks", "target"), "status");
    URI base = URI.create("http://127.0.0.1:" + server.getAddress().getPort());
    try (StatusRegistry registry = StatusRegistry.sqlite(folder.resolve("status.db"), base)) {
      Traffic checked = new Traffic(Ratios.REQUESTS, registry);
      server.createContext(
          "/",
          exchange -> {
            try (exchange) {
              exchange.sendResponseHeaders(200, 0);
              exchange
                  .getResponseBody()
                  .write(
                      checked
                          .issuer
                          .statusList(exchange.getRequestURI().getPath().substring(1))
                          .orElseThrow()
                          .getBytes(US_ASCII));
            }
          });
      compare(new VerifiedRequest(), new VerifiedRequest(checked));
    } finally {
      server.stop(0);
    }
  }

  private static void compare(VerifiedRequest bounded, VerifiedRequest checked) {
    double[] ratios = new double[WARM_UP_ROUNDS + ROUNDS];
    for (int round = 0; round < ratios.length; round++) {
      // Each round has a new verifier, whose first turn fetches the list.
      var unused = List.of(turn(bounded), turn(checked));
      double boundedNanos = 0;
      double checkedNanos = 0;
      for (int done = TURN; done < Ratios.REQUESTS; done += TURN) {
        boundedNanos += turn(bounded);
        checkedNanos += turn(checked);
      }
      ratios[round] = checkedNanos / boundedNanos;
    }
    double[] measured = Arrays.stream(ratios).skip(WARM_UP_ROUNDS).sorted().toArray();
    System.out.printf(
        Locale.ROOT,
        "A warm status-checked request costs %.3f times a time-bounded one (%d rounds, from %.3f to %.3f).%n",
        measured[ROUNDS / 2],
        ROUNDS,
        measured[0],
        measured[ROUNDS - 1]);
  }

  private static long turn(VerifiedRequest side) {
    long start = System.nanoTime();
    for (int i = 0; i < TURN; i++) {
      var unused = side.verify();
    }
    return System.nanoTime() - start;
  }
}
