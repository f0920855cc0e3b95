package dev.boundpermit.agent;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.boundpermit.core.Request;
import dev.boundpermit.core.Response;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.verifier.Conclusion;
import dev.boundpermit.verifier.CouldNotCheck;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Refused;
import dev.boundpermit.verifier.Repeat;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.store.JdbcConsumeStore;
import dev.boundpermit.verifier.trust.ActionType;
import dev.boundpermit.verifier.trust.Limit;
import dev.boundpermit.verifier.trust.Trust;
import dev.boundpermit.verifier.trust.TrustedIssuer;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Clock;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/** A recipient with the real verifier and a SQLite store, whose network a test controls. */
final class PaymentsApi implements AutoCloseable {
  static final String AUDIENCE = "https://payments.example";

  final SigningKey key = SigningKey.generate();
  final AtomicInteger payments = new AtomicInteger();
  final AtomicInteger requests = new AtomicInteger();
  final AtomicInteger answersToDrop = new AtomicInteger();
  volatile String redirectsTo;
  volatile boolean dropsRequests;
  volatile boolean checksPermits = true;
  volatile Function<Verified, Conclusion> action =
      verified -> verified.effected("t-" + payments.incrementAndGet(), Response.json(201, "{}"));

  private final JdbcConsumeStore store;
  private final PermitVerifier verifier;
  private final HttpServer server;
  private final ExecutorService threads = Executors.newCachedThreadPool();

  PaymentsApi(Path folder, SigningKey issuer, SigningKey agent, Clock clock) throws IOException {
    store = JdbcConsumeStore.builder().clock(clock).sqlite(folder.resolve("permits.db"));
    verifier =
        PermitVerifier.builder()
            .trust(
                Trust.builder(AUDIENCE)
                    .actionType(ActionType.builder("pay/1", "POST /pay").build())
                    .issuer(
                        TrustedIssuer.builder("https://issuer.example")
                            .key(issuer.verificationKey())
                            .mayGrant("pay/1", Limit.atMost("/amount", new BigDecimal(500)))
                            .build())
                    .presenterKey(agent.verificationKey())
                    .build())
            .store(store)
            .clock(clock)
            .confirmationKey(key)
            .build();
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setExecutor(threads);
    server.createContext("/", this::handle);
    server.start();
  }

  URI url() {
    return URI.create("http://127.0.0.1:" + server.getAddress().getPort());
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      requests.incrementAndGet();
      if (dropsRequests) {
        return;
      } else if (redirectsTo != null && exchange.getRequestURI().getPath().equals("/pay")) {
        exchange.getResponseHeaders().add("Location", redirectsTo);
        exchange.sendResponseHeaders(301, -1);
        return;
      }
      Request request =
          Request.builder(
                  exchange.getRequestMethod(),
                  url().getAuthority(),
                  exchange.getRequestURI().toString())
              .scheme("http")
              .headers(exchange.getRequestHeaders())
              .body(exchange.getRequestBody().readAllBytes())
              .build();
      Response response =
          checksPermits || exchange.getRequestURI().getPath().endsWith("aadp-close")
              ? verifier
                  .verify(request)
                  .fold(
                      verified -> action.apply(verified).response(),
                      Repeat::response,
                      Refused::response,
                      CouldNotCheck::response)
              : Response.json(200, "{\"paid\":" + payments.incrementAndGet() + "}");
      if (answersToDrop.getAndUpdate(left -> Math.max(0, left - 1)) == 0) {
        exchange.getResponseHeaders().putAll(response.headers());
        exchange.sendResponseHeaders(response.status(), response.bodyLength());
        exchange.getResponseBody().write(response.body());
      }
    }
  }

  void stopListening() {
    server.stop(0);
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
    verifier.close();
    store.close();
  }
}
