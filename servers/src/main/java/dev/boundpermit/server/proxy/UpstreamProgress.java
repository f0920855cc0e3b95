package dev.boundpermit.server.proxy;

import org.eclipse.jetty.client.Connection;
import org.eclipse.jetty.client.Request;
import org.eclipse.jetty.io.EndPoint;
import org.jspecify.annotations.Nullable;

/** Tells whether any of a request that failed can have reached the service behind the proxy. */
final class UpstreamProgress implements Request.BeginListener {
  /** What {@code SSLEngine.getSession} reports until the first handshake has completed. */
  private static final String NO_CIPHER = "SSL_NULL_WITH_NULL_NULL";

  private volatile boolean begun;
  private volatile @Nullable Connection connection;

  @Override
  public void onBegin(Request request) {
    connection = request.getConnection();
    begun = true;
  }

  /** Ask only once the request is aborted. Jetty begins a request before its TLS handshake. */
  boolean mayHaveArrived() {
    Connection used = connection;
    EndPoint.SslSessionData tls = used == null ? null : used.getSslSessionData();
    return begun && (tls == null || !NO_CIPHER.equals(tls.sslSession().getCipherSuite()));
  }
}
