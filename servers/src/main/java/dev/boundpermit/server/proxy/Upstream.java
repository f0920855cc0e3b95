package dev.boundpermit.server.proxy;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.internal.io.DaemonThreads;
import java.net.InetAddress;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;
import org.eclipse.jetty.client.HttpClient;
import org.eclipse.jetty.client.Request;
import org.eclipse.jetty.http.HttpURI;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.eclipse.jetty.util.thread.Scheduler;
import org.jspecify.annotations.Nullable;

/** The service behind the proxy, and how long the proxy waits for it. */
public final class Upstream {
  private final UpstreamUrl url;
  private final Duration timeout;
  private final Duration streamTimeout;
  private final UpstreamClient client;
  private final Executor threads = Executors.newCachedThreadPool(DaemonThreads.named("upstream"));
  private final ServiceAddresses addresses;

  /**
   * @param timeout how long the service may take over an action, or be silent before it begins to
   *     answer any other request
   * @param streamTimeout how long an answer that has begun, or a WebSocket, may be silent
   * @param tls says which certificates to trust, or is null for those that Java trusts
   */
  public Upstream(URI url, Duration timeout, Duration streamTimeout, @Nullable SSLContext tls) {
    this.url = new UpstreamUrl(url);
    String host = this.url.host;
    addresses = new ServiceAddresses(() -> List.of(InetAddress.getAllByName(host)), threads);
    this.timeout = timeout;
    this.streamTimeout = streamTimeout;
    this.client = new UpstreamClient(timeout);
    if (tls != null) {
      SslContextFactory.Client settings = new SslContextFactory.Client();
      settings.setSslContext(tls);
      client.setSslContextFactory(settings);
    }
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

  /** The client must have been started, since it has the settings for TLS. */
  ActionExchange newExchange(Scheduler scheduler) {
    return new ActionExchange(
        url,
        addresses,
        timeout,
        scheduler,
        threads,
        url.scheme.equals("https") ? requireNonNull(client.getSslContextFactory()) : null);
  }

  /** Starts a request that needs no permit. */
  Request request(String method, HttpURI target, UpstreamClient.Pool pool) {
    return new UpstreamRequest(client, url, target.getPath(), target.getQuery())
        .method(method)
        .tag(pool)
        .idleTimeout(timeout.toMillis(), TimeUnit.MILLISECONDS);
  }
}
