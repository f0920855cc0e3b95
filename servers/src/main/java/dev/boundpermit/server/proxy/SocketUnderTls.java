package dev.boundpermit.server.proxy;

import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.Socket;

/**
 * A socket that notices when it ends beneath TLS. An answer with no length is whole only if TLS's
 * own closing message ends it (RFC 9112, section 9.8), and the JDK takes any end for that message.
 */
final class SocketUnderTls extends Socket {
  /** Stays true if the latest read met the end of the connection, or failed. */
  private volatile boolean isCut;

  SocketUnderTls() {
    super(Proxy.NO_PROXY);
  }

  @Override
  public InputStream getInputStream() throws IOException {
    return watched(
        super.getInputStream(),
        read -> {
          isCut = true;
          int count = read.call();
          isCut = count < 0;
          return count;
        });
  }

  /** Returns the decrypted stream, which now fails if it ends with no closing message. */
  InputStream requiringClosure(InputStream decrypted) {
    return watched(
        decrypted,
        read -> {
          int count = read.call();
          if (count < 0 && isCut) {
            throw new EOFException("the connection ended without TLS's close_notify");
          }
          return count;
        });
  }

  private interface Read {
    int call() throws IOException;
  }

  private interface Watcher {
    int around(Read read) throws IOException;
  }

  private static InputStream watched(InputStream source, Watcher watcher) {
    return new FilterInputStream(source) {
      @Override
      public int read() throws IOException {
        return watcher.around(source::read);
      }

      @Override
      public int read(byte[] bytes, int offset, int length) throws IOException {
        return watcher.around(() -> source.read(bytes, offset, length));
      }
    };
  }
}
