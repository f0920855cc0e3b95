package dev.boundpermit.server.proxy;

import org.eclipse.jetty.client.Request;
import org.eclipse.jetty.io.Connection;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.io.SocketChannelEndPoint;
import org.eclipse.jetty.util.IO;
import org.jspecify.annotations.Nullable;

/** Tells whether any of a request that failed can have reached the service behind the proxy. */
final class UpstreamProgress implements Request.BeginListener {
  /** What {@code SSLEngine.getSession} reports until the first handshake has completed. */
  private static final String NO_CIPHER = "SSL_NULL_WITH_NULL_NULL";

  private volatile boolean begun;
  private volatile boolean givenUp;
  private volatile @Nullable EndPoint endPoint;

  /** Jetty calls this on the sending thread, before it writes the request's first byte. */
  @Override
  public void onBegin(Request request) {
    begun = true;
    EndPoint used = ((Connection) request.getConnection()).getEndPoint();
    endPoint = used;
    if (givenUp) {
      close(used);
    }
  }

  /**
   * Makes sure that no further byte of the request is sent, and returns whether any may have been.
   * Jetty's abort cannot do that: it returns at once if another thread, such as that of a timeout,
   * has only begun to abort.
   */
  boolean giveUp() {
    // Each method writes its field before it reads the other's, so one of them closes the socket.
    givenUp = true;
    EndPoint used = endPoint;
    if (used != null) {
      close(used);
    }
    return mayHaveArrived();
  }

  /** Ask only once the request has ended. Jetty begins a request before its TLS handshake. */
  boolean mayHaveArrived() {
    EndPoint used = endPoint;
    EndPoint.SslSessionData tls = used == null ? null : used.getSslSessionData();
    return begun && (tls == null || !NO_CIPHER.equals(tls.sslSession().getCipherSuite()));
  }

  private static void close(EndPoint used) {
    SocketChannelEndPoint socket = UpstreamClient.socketOf(used);
    socket.close();
    // Unlike Jetty's close, this one waits for another thread that is closing or writing.
    IO.close(socket.getChannel());
  }
}
