package dev.boundpermit.server.mcp;

import dev.boundpermit.server.body.WholeBodyHandler;
import dev.boundpermit.server.jetty.JettyServer;
import dev.boundpermit.server.jetty.ServerSettings;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** Serves clients that speak Streamable HTTP, with sessions or stateless. */
public final class HttpEndpoint implements AutoCloseable {
  /** How much clients may ask of the gateway. */
  public record Limits(int messageBytes, int sessions, Duration idleSession) {}

  static final int MOST_STREAMS = 400;
  private static final int OTHER_THREADS = 100;
  private static final Duration BODY_TIMEOUT = Duration.ofSeconds(30);

  final Gateway gateway;
  final HttpAccess access;
  final int maxBytes;
  final HttpSessions sessions;
  private final JettyServer jetty;
  final Semaphore streams = new Semaphore(MOST_STREAMS);

  public HttpEndpoint(Gateway gateway, ServerSettings settings, HttpAccess access, Limits limits) {
    this.gateway = gateway;
    this.access = access;
    maxBytes = limits.messageBytes();
    sessions = new HttpSessions(gateway, limits.sessions(), limits.idleSession());
    // The cache of fields would compare bearer keys, and not in constant time.
    jetty =
        new JettyServer(
            "mcp", MOST_STREAMS + OTHER_THREADS, settings, http -> http.setHeaderCacheSize(0));
  }

  /** Starts to answer, and returns the server's URL. */
  public String start() throws Exception {
    Handler routes =
        new Handler.Abstract() {
          @Override
          public boolean handle(Request request, Response response, Callback done)
              throws IOException {
            new HttpCall(HttpEndpoint.this, request, response, done).route();
            return true;
          }
        };
    return jetty.start(
        new Handler.Wrapper(new WholeBodyHandler(routes, maxBytes, BODY_TIMEOUT)) {
          @Override
          public boolean handle(Request request, Response response, Callback done)
              throws Exception {
            return new HttpCall(HttpEndpoint.this, request, response, done).refuseByHead()
                || super.handle(request, response, done);
          }
        });
  }

  public void join() throws InterruptedException {
    jetty.join();
  }

  /** Closes the gateway first, since that ends the streams for which Jetty would wait. */
  @Override
  public void close() {
    gateway.close();
    jetty.close();
  }
}
