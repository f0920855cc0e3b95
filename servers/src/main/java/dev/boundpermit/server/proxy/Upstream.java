package dev.boundpermit.server.proxy;

import java.net.URI;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.eclipse.jetty.client.HttpClient;
import org.eclipse.jetty.client.Request;
import org.eclipse.jetty.http.HttpURI;

/** The service behind the proxy, and how long the proxy waits for it. */
public final class Upstream {
  private final UpstreamUrl url;
  private final Duration timeout;
  private final Duration streamTimeout;
  private final UpstreamClient client;

  /**
   * @param timeout how long the service may take over an action, or be silent before it begins to
   *     answer any other request
   * @param streamTimeout how long an answer that has begun, or a WebSocket, may be silent
   */
  public Upstream(URI url, Duration timeout, Duration streamTimeout) {
    this.url = new UpstreamUrl(url);
    this.timeout = timeout;
    this.streamTimeout = streamTimeout;
    this.client = new UpstreamClient(timeout);
  }

  UpstreamUrl url() {
    return url;
  }

  HttpClient client() {
    return client;
  }

  Duration timeout() {
    return timeout;
  }

  Duration streamTimeout() {
    return streamTimeout;
  }

  Request request(String method, HttpURI target, UpstreamClient.Pool pool) {
    return new UpstreamRequest(client, url, target.getPath(), target.getQuery())
        .method(method)
        .tag(pool)
        .idleTimeout(timeout.toMillis(), TimeUnit.MILLISECONDS);
  }
}
