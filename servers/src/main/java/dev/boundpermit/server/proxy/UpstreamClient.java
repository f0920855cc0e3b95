package dev.boundpermit.server.proxy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import org.eclipse.jetty.client.Connection;
import org.eclipse.jetty.client.DuplexConnectionPool;
import org.eclipse.jetty.client.HttpClient;
import org.eclipse.jetty.client.ProcessingProtocolHandler;
import org.eclipse.jetty.client.Request;
import org.eclipse.jetty.client.Response;
import org.eclipse.jetty.client.transport.HttpClientTransportOverHTTP;
import org.eclipse.jetty.http.HttpCookieStore;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.io.AbstractConnection;
import org.eclipse.jetty.io.ClientConnector;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.io.ManagedSelector;
import org.eclipse.jetty.io.SocketChannelEndPoint;

/** Jetty's client, set up to send a request as given and once, and to leave its answer as it is. */
@SuppressWarnings("try") // The server stops it; nothing closes it as a resource.
public final class UpstreamClient extends HttpClient {
  /** Each has connections of its own. */
  public enum Pool {
    /**
     * A new connection for each request that is not safe to send twice. A used one may be closing
     * at that moment, and the effect would then be unknown.
     */
    SINGLE_USE,
    /** Connections that are used again, for requests that can be sent again if one was closing. */
    KEEP_ALIVE
  }

  /** Shorter than servers keep an idle connection. */
  private static final Duration IDLE = Duration.ofSeconds(1);

  /** Never reached, so that no request waits for another's connection. */
  private static final int MOST_CONNECTIONS = Math.max(OpenExchanges.LIMIT, 1024);

  public UpstreamClient(Duration connectTimeout) {
    super(transport());
    setFollowRedirects(false);
    setHttpCookieStore(new HttpCookieStore.Empty());
    setUserAgentField(null);
    setDefaultRequestContentType(null);
    setConnectTimeout(Math.min(getConnectTimeout(), connectTimeout.toMillis()));
    // Jetty times a connection while it sets it up, which on a busy node can take longer than IDLE.
    // So the pool starts the idle timeout, once the connection is ready.
    setIdleTimeout(0);
    setMaxRequestsQueuedPerDestination(MOST_CONNECTIONS);
    setMaxRequestHeadersSize(2 * ProxyServer.MAX_HEAD_BYTES);
    setMaxResponseHeadersSize(ProxyServer.MAX_ANSWER_HEAD_BYTES);
  }

  @Override
  protected void doStart() throws Exception {
    super.doStart();
    // Jetty's own would send a request again, or change a body.
    getContentDecoderFactories().clear();
    getProtocolHandlers().clear();
    getProtocolHandlers().put(new InterimResponseSkipper());
  }

  /** Returns the socket that is under a connection's TLS, if it has any. */
  private static SocketChannelEndPoint socketOf(EndPoint endPoint) {
    return (SocketChannelEndPoint)
        (endPoint instanceof EndPoint.Wrapper tls ? tls.unwrap() : endPoint);
  }

  private static HttpClientTransportOverHTTP transport() {
    HttpClientTransportOverHTTP transport = new HttpClientTransportOverHTTP(new Connector());
    transport.setHeaderCacheCaseSensitive(true);
    transport.setConnectionPoolFactory(
        destination -> {
          DuplexConnectionPool pool =
              new DuplexConnectionPool(destination, MOST_CONNECTIONS) {
                @Override
                protected void onCreated(Connection connection) {
                  SocketChannelEndPoint socket =
                      socketOf(((AbstractConnection) connection).getEndPoint());
                  socket.notIdle();
                  socket.setIdleTimeout(IDLE.toMillis());
                }
              };
          if (destination.getOrigin().getTag() != Pool.KEEP_ALIVE) {
            pool.setMaxUsage(1);
          }
          return pool;
        });
    return transport;
  }

  /** Any 1xx but 101 is followed by the real answer, even one that is not known yet. */
  private static final class InterimResponseSkipper extends ProcessingProtocolHandler {
    @Override
    public boolean accept(Request request, Response response) {
      return HttpStatus.isInterim(response.getStatus());
    }
  }

  /**
   * Ignores a failure to write. A service may refuse an upload and hang up before its end, and
   * Jetty would then drop the answer that is waiting to be read. If there is none, reading fails.
   */
  private static final class Connector extends ClientConnector {
    @Override
    protected EndPoint newEndPoint(
        SelectableChannel channel, ManagedSelector selector, SelectionKey key) {
      return new SocketChannelEndPoint((SocketChannel) channel, selector, key, getScheduler()) {
        @Override
        public boolean flush(ByteBuffer... buffers) {
          try {
            return super.flush(buffers);
          } catch (IOException hungUp) {
            for (ByteBuffer unsent : buffers) {
              unsent.position(unsent.limit());
            }
            return true;
          }
        }
      };
    }
  }
}
