package dev.boundpermit.server.proxy;

import dev.boundpermit.server.jetty.JettyServer;
import dev.boundpermit.server.jetty.ListenAddress;
import dev.boundpermit.servlet.PermitFilter;
import jakarta.servlet.DispatcherType;
import java.time.Duration;
import java.util.EnumSet;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.handler.GracefulHandler;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** Jetty, with the filter in front of the upstream. */
public final class ProxyServer {
  /** Room for the largest permit, and for the signature fields. */
  static final int MAX_HEAD_BYTES = 64 * 1024;

  static final int THREADS = 400;

  /** Longer than that of the usual load balancers, which must be the ones to close. */
  private static final Duration KEEP_ALIVE = Duration.ofSeconds(90);

  private final Server server = new Server(new QueuedThreadPool(THREADS));
  private final JettyServer jetty;

  public ProxyServer(PermitFilter filter, Upstream upstream, Duration bodyTimeout) {
    HttpConfiguration http = new HttpConfiguration();
    http.setRequestHeaderSize(MAX_HEAD_BYTES);
    http.setMaxResponseHeaderSize(MAX_HEAD_BYTES);
    http.setIdleTimeout(bodyTimeout.toMillis());
    // Otherwise a signed Content-Type would come out in the cache's spelling.
    http.setHeaderCacheCaseSensitive(true);
    http.setUriCompliance(
        UriCompliance.DEFAULT.with("permit", UriCompliance.Violation.AMBIGUOUS_PATH_ENCODING));
    jetty = JettyServer.of(server, http);
    jetty.connector().setIdleTimeout(KEEP_ALIVE.toMillis());

    ServletContextHandler context = new ServletContextHandler();
    context.getServletHandler().setDecodeAmbiguousURIs(true);
    context.addFilter(filter, "/*", EnumSet.of(DispatcherType.REQUEST));
    context.addServlet(new ProxyServlet(upstream), "/*");
    server.addBean(upstream.client());
    server.setHandler(new GracefulHandler(context));
    server.setStopTimeout(upstream.timeout().plus(bodyTimeout).plusSeconds(5).toMillis());
  }

  /** Returns the URL that it listens on. */
  public String start(ListenAddress address) throws Exception {
    return jetty.start(address);
  }

  public void join() throws InterruptedException {
    server.join();
  }

  /** Takes no new request, and waits for those under way. */
  public void stop() throws Exception {
    server.stop();
  }
}
