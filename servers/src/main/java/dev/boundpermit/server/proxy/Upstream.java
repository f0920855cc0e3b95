package dev.boundpermit.server.proxy;

import dev.boundpermit.core.internal.text.FormatException;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.eclipse.jetty.client.HttpClient;
import org.eclipse.jetty.client.ProxyAuthenticationProtocolHandler;
import org.eclipse.jetty.client.RedirectProtocolHandler;
import org.eclipse.jetty.client.Request;
import org.eclipse.jetty.client.WWWAuthenticationProtocolHandler;
import org.eclipse.jetty.http.HttpCookieStore;

/** The service behind the proxy, and a client that sends it a request as given, at most once. */
public final class Upstream {
  /**
   * Shorter than servers keep an idle connection: a request on one that is closing has an unknown
   * effect.
   */
  private static final Duration IDLE = Duration.ofSeconds(1);

  private final URI url;
  private final Duration timeout;

  @SuppressWarnings("try") // The server stops it; nothing closes it as a resource.
  private final HttpClient client =
      new HttpClient() {
        @Override
        protected void doStart() throws Exception {
          super.doStart();
          // Each of these would send a request again, or change a body.
          getProtocolHandlers().remove(RedirectProtocolHandler.NAME);
          getProtocolHandlers().remove(WWWAuthenticationProtocolHandler.NAME);
          getProtocolHandlers().remove(ProxyAuthenticationProtocolHandler.NAME);
          getContentDecoderFactories().clear();
        }
      };

  public Upstream(URI url, Duration timeout) {
    if (!url.toString().matches("https?://[^/?#@]+(/[^?#]*)?") || url.getHost() == null) {
      throw new FormatException(
          "--upstream is a URL such as http://127.0.0.1:8080, with no user and no query");
    }
    this.url = url;
    this.timeout = timeout;
    client.setFollowRedirects(false);
    client.setHttpCookieStore(new HttpCookieStore.Empty());
    client.setUserAgentField(null);
    client.setDefaultRequestContentType(null);
    client.setIdleTimeout(IDLE.toMillis());
    client.setMaxConnectionsPerDestination(ProxyServer.THREADS);
    client.setMaxRequestHeadersSize(2 * ProxyServer.MAX_HEAD_BYTES);
    client.setMaxResponseHeadersSize(ProxyServer.MAX_HEAD_BYTES / 2);
  }

  HttpClient client() {
    return client;
  }

  Duration timeout() {
    return timeout;
  }

  Request request(String method, String target) {
    return client
        .newRequest(url)
        .method(method)
        .path(url.getRawPath().replaceFirst("/$", "") + target)
        .idleTimeout(timeout.toMillis(), TimeUnit.MILLISECONDS)
        .timeout(timeout.toMillis(), TimeUnit.MILLISECONDS);
  }
}
