package dev.boundpermit.example;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.boundpermit.core.Request;
import dev.boundpermit.core.Response;
import dev.boundpermit.verifier.CouldNotCheck;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Refused;
import dev.boundpermit.verifier.Repeat;
import dev.boundpermit.verifier.Verdict;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.JdbcConsumeStore;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import dev.boundpermit.verifier.trust.Trust;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.UUID;

/**
 * Pays for each permit once. Its arguments are a trust file, such as the README's, and a SQLite
 * file or the word {@code memory}.
 */
public final class PaymentsApi {
  private static final System.Logger LOG = System.getLogger("payments");

  private final PermitVerifier verifier;
  private final String authority;

  private PaymentsApi(PermitVerifier verifier, String authority) {
    this.verifier = verifier;
    this.authority = authority;
  }

  /** Listens on a free port of loopback, and prints the URL. */
  public static void main(String[] args) throws IOException {
    if (args.length != 2) {
      System.err.println("usage: PaymentsApi TRUST-FILE SQLITE-FILE|memory");
      System.exit(2);
    }
    ConsumeStore store =
        args[1].equals("memory")
            ? MemoryConsumeStore.create()
            : JdbcConsumeStore.sqlite(Path.of(args[1]));
    PermitVerifier verifier =
        PermitVerifier.builder().trust(Trust.load(Path.of(args[0]))).store(store).build();

    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    String authority = "localhost:" + server.getAddress().getPort();
    server.createContext("/", new PaymentsApi(verifier, authority)::handle);
    server.start();
    System.out.println("http://" + authority + "/v1/transfers");
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      // Everything goes in as it arrived: the target undecoded, every header, the body's bytes.
      Request request =
          Request.builder(
                  exchange.getRequestMethod(), authority, exchange.getRequestURI().toString())
              .scheme("http")
              .headers(exchange.getRequestHeaders())
              .body(exchange.getRequestBody().readNBytes(verifier.sizeLimits().bodyBytes() + 1))
              .build();
      Verdict verdict = verifier.verify(request);
      LOG.log(Level.INFO, "{0}: {1}", request, verdict);
      send(
          exchange,
          verdict.fold(
              PaymentsApi::pay, Repeat::response, Refused::response, CouldNotCheck::response));
    }
  }

  private static Response pay(Verified verified) {
    String id = UUID.randomUUID().toString();
    LOG.log(Level.INFO, "transfer {0} pays {1} EUR", id, verified.action().decimal("amount_eur"));
    return verified.effected(id, Response.json(201, "{\"transfer\":\"" + id + "\"}")).response();
  }

  private static void send(HttpExchange exchange, Response response) throws IOException {
    exchange.getResponseHeaders().putAll(response.headers());
    exchange.sendResponseHeaders(response.status(), response.body().length);
    exchange.getResponseBody().write(response.body());
  }
}
