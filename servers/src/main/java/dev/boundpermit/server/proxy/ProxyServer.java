package dev.boundpermit.server.proxy;

import dev.boundpermit.server.body.WholeBodyHandler;
import dev.boundpermit.server.jetty.JettyServer;
import dev.boundpermit.server.jetty.ServerSettings;
import dev.boundpermit.verifier.http.PermitGate;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.HttpConfiguration;

/** The proxy, put together from its router and the two ways that a request can take from there. */
public final class ProxyServer {
  /** Room for the largest permit, and for the signature fields. */
  static final int MAX_HEAD_BYTES = 64 * 1024;

  static final int MAX_ANSWER_HEAD_BYTES = MAX_HEAD_BYTES / 2;

  private static final int THREADS = 400;

  private final JettyServer jetty;
  private final Handler router;

  /**
   * @param maxBodyBytes the largest body of a request that needs a permit
   * @param bodyTimeout how long such a body may take to arrive
   */
  public ProxyServer(
      ServerSettings settings,
      PermitGate gate,
      Upstream upstream,
      TrustedProxies trusted,
      int maxBodyBytes,
      Duration bodyTimeout) {
    Duration silence = Collections.max(List.of(bodyTimeout, upstream.streamTimeout()));
    jetty = new JettyServer("proxy", THREADS, settings, http -> configure(http, silence));
    jetty.server().setStopTimeout(upstream.timeout().plus(bodyTimeout).plusSeconds(5).toMillis());
    OpenRouteHandler open =
        new OpenRouteHandler(
            upstream, new OpenExchanges(jetty.server().getScheduler(), upstream.timeout()));
    Handler checked =
        gate.isReportOnly()
            ? new ReportOnlyHandler(gate, open)
            : new WholeBodyHandler(new ActionHandler(gate, upstream), maxBodyBytes, bodyTimeout);
    router = new PermitRouter(gate, trusted, checked, open);
  }

  private static void configure(HttpConfiguration http, Duration silence) {
    http.setRequestHeaderSize(MAX_HEAD_BYTES);
    http.setMaxResponseHeaderSize(MAX_HEAD_BYTES);
    http.setIdleTimeout(silence.toMillis());
    // Otherwise a signed Content-Type would come out in the cache's spelling.
    http.setHeaderCacheCaseSensitive(true);
    http.setUriCompliance(PermitRouter.URIS);
  }

  /** Returns the URL that it listens on. */
  public String start() throws Exception {
    return jetty.start(router);
  }

  public void join() throws InterruptedException {
    jetty.join();
  }

  /** Takes no new request, and waits for those under way. */
  public void stop() {
    jetty.close();
  }
}
