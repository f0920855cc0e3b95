package dev.boundpermit.server.proxy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpVersion;
import org.eclipse.jetty.io.AbstractConnection;
import org.eclipse.jetty.io.Connection;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.server.HttpStream;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.util.BufferUtil;
import org.eclipse.jetty.util.IteratingCallback;

/**
 * Copies bytes both ways between a caller and the service, once the service has agreed to speak
 * WebSocket. Nothing in a tunnel is checked, so no other protocol gets one: HTTP/2 in it could
 * reach any path.
 */
final class WebSocketTunnel {
  private static final int BUFFER_BYTES = 8 * 1024;

  private final Side caller;
  private final Side service;
  private final Duration idleTimeout;
  private final Runnable onClose;

  /** Takes the service's connection at once, and the caller's when the 101 has been sent. */
  WebSocketTunnel(Request request, EndPoint toService, Duration idleTimeout, Runnable onClose) {
    Executor executor = request.getComponents().getExecutor();
    this.caller = new Side(request.getConnectionMetaData().getConnection().getEndPoint(), executor);
    this.service = new Side(toService, executor);
    this.idleTimeout = idleTimeout;
    this.onClose = onClose;
    toService.upgrade(service);
    request.setAttribute(HttpStream.UPGRADE_CONNECTION_ATTRIBUTE, caller);
  }

  static boolean isAskedFor(Request request) {
    return request.getMethod().equals("GET")
        && request.getConnectionMetaData().getHttpVersion() == HttpVersion.HTTP_1_1
        && request.getHeaders().contains(HttpHeader.CONNECTION, "upgrade")
        && isNamedIn(request.getHeaders());
  }

  static boolean isNamedIn(HttpFields fields) {
    return String.join(",", fields.getValuesList(HttpHeader.UPGRADE)).equalsIgnoreCase("websocket");
  }

  static void nameIn(HttpFields.Mutable fields) {
    fields.put(HttpHeader.CONNECTION, "Upgrade").put(HttpHeader.UPGRADE, "websocket");
  }

  void close() {
    caller.getEndPoint().close();
    service.getEndPoint().close();
    onClose.run();
  }

  /** One connection, which writes what it reads to the other. */
  private final class Side extends AbstractConnection implements Connection.UpgradeTo {
    private final Copy copy = new Copy();
    private ByteBuffer bytes = BufferUtil.allocate(BUFFER_BYTES);
    private volatile boolean ended;

    Side(EndPoint endPoint, Executor executor) {
      super(endPoint, executor);
    }

    /** Takes the bytes that had arrived behind the handshake. */
    @Override
    public void onUpgradeTo(ByteBuffer early) {
      bytes = BufferUtil.ensureCapacity(bytes, early.remaining());
      BufferUtil.append(bytes, early);
    }

    @Override
    public void onOpen() {
      super.onOpen();
      getEndPoint().setIdleTimeout(idleTimeout.toMillis());
      if (this == caller) {
        caller.copy.iterate();
        service.copy.iterate();
      }
    }

    @Override
    public void onFillable() {
      copy.iterate();
    }

    @Override
    public boolean onIdleExpired(TimeoutException timeout) {
      WebSocketTunnel.this.close();
      return false;
    }

    @Override
    public void onFillInterestedFailed(Throwable failure) {
      WebSocketTunnel.this.close();
    }

    private final class Copy extends IteratingCallback {
      @Override
      protected Action process() throws IOException {
        Side other = Side.this == caller ? service : caller;
        int count = bytes.hasRemaining() ? bytes.remaining() : getEndPoint().fill(emptied());
        if (count > 0) {
          other.getEndPoint().write(this, bytes);
          return Action.SCHEDULED;
        } else if (count == 0) {
          fillInterested();
          return Action.IDLE;
        }
        ended = true;
        other.getEndPoint().shutdownOutput();
        if (other.ended) {
          WebSocketTunnel.this.close();
        }
        return Action.SUCCEEDED;
      }

      @Override
      protected void onCompleteFailure(Throwable failure) {
        WebSocketTunnel.this.close();
      }

      private ByteBuffer emptied() {
        BufferUtil.clear(bytes);
        return bytes;
      }
    }
  }
}
