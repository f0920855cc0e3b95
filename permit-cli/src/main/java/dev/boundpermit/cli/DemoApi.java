package dev.boundpermit.cli;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.boundpermit.core.Request;
import dev.boundpermit.core.Response;
import dev.boundpermit.core.audit.AuditFile;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.verifier.CouldNotCheck;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Refused;
import dev.boundpermit.verifier.Repeat;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.store.JdbcConsumeStore;
import dev.boundpermit.verifier.trust.Trust;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** A small payments API on loopback, which makes a transfer only for a verified request. */
final class DemoApi implements AutoCloseable {
  private final JdbcConsumeStore store;
  private final Path log;
  private final AuditFile audit;
  private final PermitVerifier verifier;
  private final HttpServer server;
  private final AtomicInteger transfers = new AtomicInteger();

  private final AtomicBoolean losesNextAnswer = new AtomicBoolean();

  DemoApi(Trust trust, SigningKey key, Path folder) throws IOException {
    // A store closes permits only once it is older than the clock skew, so this one is backdated.
    Clock earlier = Clock.offset(Clock.systemUTC(), Duration.ofMinutes(-2));
    store = JdbcConsumeStore.builder().clock(earlier).sqlite(folder.resolve("permits.db"));
    log = folder.resolve("audit.jsonl");
    audit = AuditFile.open(log, key);
    verifier =
        PermitVerifier.builder()
            .trust(trust)
            .store(store)
            .confirmationKey(key)
            .audit(audit)
            .build();
    server =
        HttpServer.create(
            new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), 0);
    server.createContext("/", this::handle);
    server.start();
  }

  URI url() {
    return URI.create("http://" + authority() + "/v1/transfers");
  }

  void loseNextAnswer() {
    losesNextAnswer.set(true);
  }

  int transfers() {
    return transfers.get();
  }

  /** Returns the log's file, with all that has happened in it. */
  Path log() throws IOException {
    server.stop(0);
    audit.close();
    return log;
  }

  @Override
  public void close() throws IOException {
    var unused = log();
    store.close();
  }

  private String authority() {
    return "127.0.0.1:" + server.getAddress().getPort();
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      Request request =
          Request.builder(
                  exchange.getRequestMethod(), authority(), exchange.getRequestURI().toString())
              .scheme("http")
              .headers(exchange.getRequestHeaders())
              .body(exchange.getRequestBody().readNBytes(verifier.sizeLimits().bodyBytes() + 1))
              .build();
      Response response =
          verifier
              .verify(request)
              .fold(this::transfer, Repeat::response, Refused::response, CouldNotCheck::response);
      if (losesNextAnswer.getAndSet(false)) {
        return;
      }
      exchange.getResponseHeaders().putAll(response.headers());
      exchange.sendResponseHeaders(response.status(), response.body().length);
      exchange.getResponseBody().write(response.body());
    }
  }

  private Response transfer(Verified verified) {
    String id = "t-" + transfers.incrementAndGet();
    String receipt =
        JsonWriter.compact(
            Subcommand.members(
                "transfer", id, "amount_eur", verified.action().string("amount_eur")));
    return verified.effected(id, Response.json(201, receipt)).response();
  }
}
