package dev.boundpermit.benchmarks;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.boundpermit.core.internal.io.DaemonThreads;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.atomic.AtomicLong;

/** A service behind the proxy that answers 201 at once, and takes little of the shared cores. */
final class InstantService implements AutoCloseable {
  private static final String LENGTH = "content-length:";
  private static final byte[] ANSWER =
      ("HTTP/1.1 201 Created\r\nContent-Type: application/json\r\nContent-Length: 18\r\n"
              + "Connection: close\r\n\r\n{\"transfer\":\"t-1\"}")
          .getBytes(US_ASCII);

  private final ServerSocket listener = new ServerSocket(0, 1024, InetAddress.getLoopbackAddress());
  private final AtomicLong answered = new AtomicLong();

  InstantService(int threads) throws IOException {
    for (int i = 0; i < threads; i++) {
      DaemonThreads.start("service", this::serve);
    }
  }

  String url() {
    return "http://127.0.0.1:" + listener.getLocalPort();
  }

  long answered() {
    return answered.get();
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }

  private void serve() {
    while (!listener.isClosed()) {
      try (Socket socket = listener.accept()) {
        BufferedReader in =
            new BufferedReader(new InputStreamReader(socket.getInputStream(), ISO_8859_1));
        long length = 0;
        for (String line = in.readLine(); line != null && !line.isEmpty(); line = in.readLine()) {
          if (line.regionMatches(true, 0, LENGTH, 0, LENGTH.length())) {
            length = Long.parseLong(line.substring(LENGTH.length()).strip());
          }
        }
        if (length > 0 && in.skip(length) == length) {
          answered.incrementAndGet();
          socket.getOutputStream().write(ANSWER);
        }
      } catch (IOException closedOrBroken) {
        // The payment that it belonged to fails, and ends the run.
      }
    }
  }
}
