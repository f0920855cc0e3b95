package dev.boundpermit.verifier.testing;

import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.boundpermit.signedrequests.Encodings;
import dev.boundpermit.signedrequests.JsonTrees;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** A real server on loopback, which answers every path alike and keeps what it was asked. */
public final class StubServer implements AutoCloseable {
  public final List<String> asked = new CopyOnWriteArrayList<>();
  public volatile HttpHandler handler;

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server;

  public StubServer() throws IOException {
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

  public String url(String path) {
    return "http://127.0.0.1:" + server.getAddress().getPort() + path;
  }

  public void serve(Supplier<String> body) {
    handler =
        exchange -> {
          exchange.sendResponseHeaders(200, 0);
          exchange.getResponseBody().write(Encodings.utf8(body.get()));
        };
  }

  public void serveKeys(Object... keys) {
    serve(() -> JsonTrees.write(JsonTrees.object("keys", JsonTrees.array(keys))));
  }

  public void fail() {
    handler = exchange -> exchange.sendResponseHeaders(500, -1);
  }

  /** Makes it answer only once the future that this returns is completed. */
  public CompletableFuture<Void> hold() {
    CompletableFuture<Void> release = new CompletableFuture<>();
    HttpHandler then = handler;
    handler =
        exchange -> {
          release.orTimeout(1, TimeUnit.MINUTES).join();
          then.handle(exchange);
        };
    return release;
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
