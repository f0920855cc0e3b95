package dev.boundpermit.cli;

import dev.boundpermit.servlet.PermitFilter;
import jakarta.servlet.DispatcherType;
import java.time.Duration;
import java.util.EnumSet;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.GracefulHandler;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** Jetty, with the filter in front of the upstream. */
final class ProxyServer {
  /** Room for the largest permit, and for the signature fields. */
  static final int MAX_HEAD_BYTES = 64 * 1024;

  static final int THREADS = 400;

  /** Longer than that of the usual load balancers, which must be the ones to close. */
  private static final Duration KEEP_ALIVE = Duration.ofSeconds(90);

  private final Server server = new Server(new QueuedThreadPool(THREADS));
  private final ServerConnector connector;

  ProxyServer(PermitFilter filter, Upstream upstream, Duration bodyTimeout) {
    HttpConfiguration http = new HttpConfiguration();
    http.setSendServerVersion(false);
    http.setRequestHeaderSize(MAX_HEAD_BYTES);
    http.setMaxResponseHeaderSize(MAX_HEAD_BYTES);
    http.setIdleTimeout(bodyTimeout.toMillis());
    // Otherwise a signed Content-Type would come out in the cache's spelling.
    http.setHeaderCacheCaseSensitive(true);
    http.setUriCompliance(
        UriCompliance.DEFAULT.with("permit", UriCompliance.Violation.AMBIGUOUS_PATH_ENCODING));
    connector = new ServerConnector(server, new HttpConnectionFactory(http));
    connector.setIdleTimeout(KEEP_ALIVE.toMillis());
    connector.setAcceptQueueSize(1024);
    server.addConnector(connector);

    ServletContextHandler context = new ServletContextHandler();
    context.getServletHandler().setDecodeAmbiguousURIs(true);
    context.addFilter(filter, "/*", EnumSet.of(DispatcherType.REQUEST));
    context.addServlet(new ProxyServlet(upstream), "/*");
    server.addBean(upstream.client());
    server.setHandler(new GracefulHandler(context));
    server.setStopTimeout(upstream.timeout().plus(bodyTimeout).plusSeconds(5).toMillis());
  }

  /** Returns the URL that it listens on. */
  String start(Listening listening) throws Exception {
    return listening.start(connector);
  }

  void join() throws InterruptedException {
    server.join();
  }

  /** Takes no new request, and waits for those under way. */
  void stop() throws Exception {
    server.stop();
  }
}
