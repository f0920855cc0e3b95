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

/** A status-checked request with its list in the cache, against a time-bounded one. */
final class WarmStatus {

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
      System.out.println(
          "warm status-checked / time-bounded: "
              + Turns.ratio(new VerifiedRequest()::run, new VerifiedRequest(checked)::run));
    } finally {
      server.stop(0);
    }
  }
}
