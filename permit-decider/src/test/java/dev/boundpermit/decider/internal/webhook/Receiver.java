package dev.boundpermit.decider.internal.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.decider.internal.ledger.JsonText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** An endpoint on loopback that keeps what it is sent. */
final class Receiver implements AutoCloseable {
  static final String SECRET = secret('a');

  record Received(String target, Headers fields, String body) {
    String id() {
      return fields.getFirst("webhook-id");
    }

    Fields json() {
      return new Fields(JsonText.object(body));
    }

    String type() {
      return json().string("type");
    }

    Fields data() {
      return json().object("data");
    }
  }

  final BlockingQueue<Received> received = new LinkedBlockingQueue<>();
  volatile HttpHandler handler = answering(204);

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server;

  Receiver() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.setExecutor(threads);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            HttpHandler current = handler;
            received.add(
                new Received(
                    exchange.getRequestURI().toString(),
                    exchange.getRequestHeaders(),
                    new String(exchange.getRequestBody().readAllBytes(), UTF_8)));
            current.handle(exchange);
          }
        });
    server.start();
  }

  static String secret(char filler) {
    return "whsec_" + Base64.getEncoder().encodeToString((filler + "").repeat(32).getBytes(UTF_8));
  }

  static HttpHandler answering(int status, String... namesAndValues) {
    return exchange -> {
      for (int i = 0; i < namesAndValues.length; i += 2) {
        exchange.getResponseHeaders().add(namesAndValues[i], namesAndValues[i + 1]);
      }
      exchange.sendResponseHeaders(status, -1);
    };
  }

  /** Returns a handler that gives no answer until the receiver is closed. */
  static HttpHandler silent() {
    return exchange -> {
      try {
        new CountDownLatch(1).await();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    };
  }

  URI url() {
    return URI.create(
        "http://127.0.0.1:" + server.getAddress().getPort() + "/hook?token=t0ps3cret");
  }

  Received next() throws InterruptedException {
    return requireNonNull(received.poll(1, TimeUnit.MINUTES), "nothing was sent");
  }

  List<Received> drain() {
    List<Received> all = new ArrayList<>();
    received.drainTo(all);
    return all;
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
