package dev.boundpermit.server.proxy;

import org.eclipse.jetty.client.Request;
import org.eclipse.jetty.io.Connection;
import org.eclipse.jetty.io.EndPoint;
import org.jspecify.annotations.Nullable;

/** Tells whether any of a request that failed can have reached the service behind the proxy. */
final class UpstreamProgress implements Request.BeginListener {
  /** What {@code SSLEngine.getSession} reports until the first handshake has completed. */
  private static final String NO_CIPHER = "SSL_NULL_WITH_NULL_NULL";

  private volatile boolean begun;
  private volatile @Nullable EndPoint endPoint;

  /** Jetty calls this on the sending thread, before it writes the request's first byte. */
  @Override
  public void onBegin(Request request) {
    begun = true;
    endPoint = ((Connection) request.getConnection()).getEndPoint();
  }

  /** Ask only once the request has ended. Jetty begins a request before its TLS handshake. */
  boolean mayHaveArrived() {
    EndPoint used = endPoint;
    EndPoint.SslSessionData tls = used == null ? null : used.getSslSessionData();
    return begun && (tls == null || !NO_CIPHER.equals(tls.sslSession().getCipherSuite()));
  }
}
