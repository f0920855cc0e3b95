package dev.boundpermit.testvectors;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** A real server on loopback, which answers every path alike and keeps what it was asked. */
final class Site implements AutoCloseable {
  final List<String> asked = new CopyOnWriteArrayList<>();
  volatile HttpHandler handler;

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server;

  Site() throws IOException {
    fail();
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setExecutor(threads);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            HttpHandler current = handler;
            asked.add(exchange.getRequestURI().toString());
            current.handle(exchange);
          }
        });
    server.start();
  }

  String url(String path) {
    return "http://127.0.0.1:" + server.getAddress().getPort() + path;
  }

  void serve(Supplier<String> body) {
    handler =
        exchange -> {
          exchange.sendResponseHeaders(200, 0);
          exchange.getResponseBody().write(Bytes.utf8(body.get()));
        };
  }

  void serveKeys(Object... keys) {
    serve(() -> Json.write(Json.object("keys", Json.array(keys))));
  }

  void fail() {
    handler = exchange -> exchange.sendResponseHeaders(500, -1);
  }

  /** Makes it answer only once the future that this returns is completed. */
  CompletableFuture<Void> hold() {
    CompletableFuture<Void> release = new CompletableFuture<>();
    HttpHandler then = handler;
    handler =
        exchange -> {
          release.orTimeout(1, TimeUnit.MINUTES).join();
          then.handle(exchange);
        };
    return release;
  }

  /**
   * Waits for what must happen in the end. The limit is only there to end a test that has failed.
   */
  static void eventually(BooleanSupplier condition) {
    for (int i = 0; i < 3000 && !condition.getAsBoolean(); i++) {
      LockSupport.parkNanos(10_000_000);
    }
    assertThat(condition.getAsBoolean()).isTrue();
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
