package dev.boundpermit.server.proxy;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLSocket;
import org.eclipse.jetty.http.MetaData;
import org.eclipse.jetty.util.IO;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.eclipse.jetty.util.thread.Scheduler;
import org.jspecify.annotations.Nullable;

/**
 * Sends one action to the service and reads the answer, on the caller's thread. Each action has a
 * new connection: a used one may be closing at that moment, and the effect would then be unknown.
 * Once {@link #send} has ended, the connection is closed, so no further byte can be sent.
 */
final class ActionExchange {
  private static final Duration LONGEST_CONNECT = Duration.ofSeconds(15);

  /** This much fits in a new socket's buffer, so writing it cannot block. */
  private static final int INLINE_BYTES = 8 * 1024;

  private final UpstreamUrl service;
  private final ServiceAddresses addresses;
  private final Duration timeout;
  private final Scheduler scheduler;
  private final Executor uploads;
  private final @Nullable SslContextFactory tls;
  private volatile @Nullable Socket connection;
  private volatile boolean isOverdue;
  private boolean mayHaveArrived;

  /**
   * @param uploads writes a large request, since the service may answer before it has read that
   * @param tls null if the service does not use TLS
   */
  ActionExchange(
      UpstreamUrl service,
      ServiceAddresses addresses,
      Duration timeout,
      Scheduler scheduler,
      Executor uploads,
      @Nullable SslContextFactory tls) {
    this.service = service;
    this.addresses = addresses;
    this.timeout = timeout;
    this.scheduler = scheduler;
    this.uploads = uploads;
    this.tls = tls;
  }

  /** Returns the answer's head, once all its body has been written. Call it once. */
  MetaData.Response send(ForwardedAction action, OutputStream body)
      throws IOException, TimeoutException {
    Scheduler.Task deadline = scheduler.schedule(this::endOverdue, timeout);
    try {
      Socket plain = connect();
      Socket socket = secured(plain);
      OutputStream out = socket.getOutputStream();
      mayHaveArrived = true;
      if (action.head().length + (long) action.bodyLength() <= INLINE_BYTES) {
        write(action, out);
      } else {
        uploads.execute(() -> write(action, out));
      }
      InputStream in = socket.getInputStream();
      return new AnswerReader(action.method(), body)
          .read(plain instanceof SocketUnderTls under ? under.requiringClosure(in) : in);
    } catch (IOException e) {
      if (isOverdue) {
        throw (TimeoutException)
            new TimeoutException("no whole answer in " + timeout.toMillis() + " ms").initCause(e);
      }
      throw e;
    } finally {
      deadline.cancel();
      IO.close(connection);
    }
  }

  /** Tells whether any byte of the request can have left. */
  boolean mayHaveArrived() {
    return mayHaveArrived;
  }

  /** This writes its field before it reads the other, as {@link #connect} does. */
  private void endOverdue() {
    isOverdue = true;
    IO.close(connection);
  }

  private Socket connect() throws IOException, TimeoutException {
    IOException failure = null;
    for (InetAddress address : addresses.get(timeout)) {
      Socket next = tls == null ? SocketChannel.open().socket() : new SocketUnderTls();
      connection = next;
      try {
        if (isOverdue) {
          break;
        }
        next.setTcpNoDelay(true);
        next.connect(
            new InetSocketAddress(address, service.port), (int) LONGEST_CONNECT.toMillis());
        return next;
      } catch (IOException e) {
        next.close();
        failure = e;
      }
    }
    throw failure == null ? new ConnectException("the time to connect has passed") : failure;
  }

  private Socket secured(Socket plain) throws IOException {
    if (tls == null) {
      return plain;
    }
    String name = service.host.replace("[", "").replace("]", "");
    SSLSocket socket =
        (SSLSocket)
            tls.getSslContext().getSocketFactory().createSocket(plain, name, service.port, true);
    // These settings include the check of the certificate's names.
    socket.setSSLParameters(tls.customize(socket.getSSLParameters()));
    socket.startHandshake();
    return socket;
  }

  /**
   * Ignores a failure. A service may refuse an upload and hang up before its end, and its answer is
   * then waiting to be read. If there is none, reading fails.
   */
  private static void write(ForwardedAction action, OutputStream out) {
    try {
      int headLength = action.head().length;
      byte[] start =
          Arrays.copyOf(action.head(), headLength + Math.min(action.bodyLength(), INLINE_BYTES));
      action.body().readNBytes(start, headLength, start.length - headLength);
      out.write(start);
      if (action.bodyLength() > INLINE_BYTES) {
        action.body().transferTo(out);
      }
    } catch (IOException hungUp) {
      // The reader reports it.
    }
  }
}
