package dev.boundpermit.benchmarks;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.sun.net.httpserver.HttpServer;
import dev.boundpermit.issuer.StatusRegistry;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;

/** A status-checked request with its list in the cache, against a time-bounded one. */
final class WarmStatus {

  private WarmStatus() {}

  static void run(Path folder, Traffic timeBounded) throws Exception {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.start();

    URI base = URI.create("http://127.0.0.1:" + server.getAddress().getPort());
    try (StatusRegistry registry = StatusRegistry.sqlite(folder.resolve("status.db"), base)) {
      Traffic checked = new Traffic(Traffic.USUAL_COUNT, Traffic.KIB, 8, registry);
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
      Ratio.byTurns(
              Ratio.times(32, new VerifiedRequest(timeBounded)::verify),
              Ratio.times(32, new VerifiedRequest(checked)::verify),
              4,
              3)
          .show("a `status-checked` request with its list cached, over a `time-bounded` one");
    } finally {
      server.stop(0);
    }
  }
}
