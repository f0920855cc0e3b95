package dev.boundpermit.server.proxy;

import dev.boundpermit.server.jetty.JettyServer;
import dev.boundpermit.server.jetty.ServerSettings;
import dev.boundpermit.servlet.PermitFilter;
import jakarta.servlet.DispatcherType;
import java.time.Duration;
import java.util.EnumSet;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.server.HttpConfiguration;

/** Jetty, with the filter in front of the upstream. */
public final class ProxyServer {
  /** Room for the largest permit, and for the signature fields. */
  static final int MAX_HEAD_BYTES = 64 * 1024;

  static final int THREADS = 400;

  private final JettyServer jetty;
  private final ServletContextHandler context = new ServletContextHandler();

  public ProxyServer(
      ServerSettings settings, PermitFilter filter, Upstream upstream, Duration bodyTimeout) {
    jetty = new JettyServer("proxy", THREADS, settings, http -> configure(http, bodyTimeout));
    context.getServletHandler().setDecodeAmbiguousURIs(true);
    context.addFilter(filter, "/*", EnumSet.of(DispatcherType.REQUEST));
    context.addServlet(new ProxyServlet(upstream), "/*");
    jetty.server().addBean(upstream.client());
    jetty.server().setStopTimeout(upstream.timeout().plus(bodyTimeout).plusSeconds(5).toMillis());
  }

  private static void configure(HttpConfiguration http, Duration bodyTimeout) {
    http.setRequestHeaderSize(MAX_HEAD_BYTES);
    http.setMaxResponseHeaderSize(MAX_HEAD_BYTES);
    http.setIdleTimeout(bodyTimeout.toMillis());
    // Otherwise a signed Content-Type would come out in the cache's spelling.
    http.setHeaderCacheCaseSensitive(true);
    http.setUriCompliance(
        UriCompliance.DEFAULT.with("permit", UriCompliance.Violation.AMBIGUOUS_PATH_ENCODING));
  }

  /** Returns the URL that it listens on. */
  public String start() throws Exception {
    return jetty.start(context);
  }

  public void join() throws InterruptedException {
    jetty.join();
  }

  /** Takes no new request, and waits for those under way. */
  public void stop() {
    jetty.close();
  }
}
