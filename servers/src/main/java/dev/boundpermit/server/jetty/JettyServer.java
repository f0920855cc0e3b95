package dev.boundpermit.server.jetty;

import dev.boundpermit.server.body.RequestHeads;
import dev.boundpermit.server.log.RequestLogEntry;
import dev.boundpermit.server.log.RequestRecorder;
import dev.boundpermit.server.tls.TlsFiles;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.GracefulHandler;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.component.LifeCycle;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/**
 * Jetty as every server here runs it: with one connector for HTTP/1.1 with or without TLS, errors
 * in problem JSON, a report of each request, and a stop that waits for the requests under way.
 */
public final class JettyServer implements AutoCloseable {
  private static final int ACCEPT_QUEUE_SIZE = 1024;

  /** Longer than that of the usual load balancers, which must be the ones to close. */
  private static final Duration KEEP_ALIVE = Duration.ofSeconds(90);

  /** How long a request may be silent, unless a server sets its own time. */
  private static final Duration REQUEST_IDLE_TIMEOUT = Duration.ofSeconds(30);

  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(30);

  private final ServerSettings settings;
  private final QueuedThreadPool pool;
  private final Server server;
  private final ServerConnector connector;

  /**
   * @param name the prefix of its threads' names
   * @param adjust changes the HTTP settings, after those that all servers share have been made
   */
  public JettyServer(
      String name, int threads, ServerSettings settings, Consumer<HttpConfiguration> adjust) {
    this.settings = settings;
    pool = new QueuedThreadPool(threads);
    pool.setName(name);
    server = new Server(pool);
    server.setErrorHandler(new ProblemErrorHandler());
    server.setStopTimeout(STOP_TIMEOUT.toMillis());

    HttpConfiguration http = new HttpConfiguration();
    http.setSendServerVersion(false);
    http.setIdleTimeout(REQUEST_IDLE_TIMEOUT.toMillis());
    TlsFiles tls = settings.tls();
    if (tls != null) {
      // There is one certificate, and only the client can judge whether its names will do.
      http.addCustomizer(new SecureRequestCustomizer(false));
    }
    adjust.accept(http);
    if (tls == null) {
      connector = new ServerConnector(server, new HttpConnectionFactory(http));
    } else {
      connector = new ServerConnector(server, tls.contexts(), new HttpConnectionFactory(http));
      connector.addBean(JettyMeters.handshakeFailures(settings.meters()));
    }
    connector.setHost(settings.address().host());
    connector.setPort(settings.address().port());
    connector.setAcceptQueueSize(ACCEPT_QUEUE_SIZE);
    connector.setIdleTimeout(KEEP_ALIVE.toMillis());
    RequestHeads.limitFields(connector);
    server.addConnector(connector);
  }

  /** Returns Jetty's own server, to add a bean or to set another stop timeout. */
  public Server server() {
    return server;
  }

  public ServerConnector connector() {
    return connector;
  }

  /** Takes the port if it has not yet, and returns the URL that the server will have. */
  public String bind() throws IOException {
    String host = settings.address().host();
    try {
      connector.open();
    } catch (IOException e) {
      throw new IOException(
          "cannot listen on "
              + host
              + ':'
              + settings.address().port()
              + ": "
              + Objects.requireNonNullElse(e.getCause(), e),
          e);
    }
    return (settings.tls() == null ? "http://" : "https://")
        + (host.contains(":") ? '[' + host + ']' : host)
        + ':'
        + connector.getLocalPort();
  }

  /** Starts to answer with this handler, and returns the server's URL. */
  public String start(Handler handler) throws Exception {
    String url = bind();
    GracefulHandler graceful =
        new GracefulHandler(handler) {
          @Override
          protected void handleShutdownRejection(
              Request request, Response response, Callback done) {
            RequestLogEntry.of(request).reason("stopping");
            super.handleShutdownRejection(request, response, done);
          }

          @Override
          public CompletableFuture<Void> shutdown() {
            return super.shutdown().thenRun(JettyServer.this::closeConnectionsSoon);
          }
        };
    JettyMeters.register(pool, connector, graceful, settings.meters());
    RequestRecorder recorder = new RequestRecorder(graceful, settings.requests());
    server.setHandler(recorder);
    server.setRequestLog(recorder);
    server.start();
    return url;
  }

  /**
   * Jetty's stop waits for every connection to fall idle, which one that trickles a request's head
   * never does. The delay lets the last answers be read.
   */
  private void closeConnectionsSoon() {
    var unused =
        server
            .getScheduler()
            .schedule(
                () -> connector.getConnectedEndPoints().forEach(EndPoint::close),
                Duration.ofSeconds(1));
  }

  public void join() throws InterruptedException {
    server.join();
  }

  /** Takes no new request, and waits for those under way until the stop timeout. */
  @Override
  public void close() {
    try {
      LifeCycle.stop(server);
    } finally {
      connector.close();
    }
  }
}
