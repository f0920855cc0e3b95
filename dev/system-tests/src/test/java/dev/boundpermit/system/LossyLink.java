package dev.boundpermit.system;

import dev.boundpermit.core.internal.io.DaemonThreads;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** Forwards a port, and cuts a connection in place of some of the answers on it. */
final class LossyLink implements AutoCloseable {
  final AtomicInteger dropped = new AtomicInteger();
  volatile double lossRate;

  private final ServerSocket listener = new ServerSocket(0, 200, InetAddress.getLoopbackAddress());
  private final ExecutorService threads =
      Executors.newCachedThreadPool(DaemonThreads.named("link"));
  private final Random random;

  LossyLink(int serverPort, double lossRate, long seed) throws IOException {
    this.lossRate = lossRate;
    this.random = new Random(seed);
    var unused =
        threads.submit(
            () -> {
              while (true) {
                Socket client = listener.accept();
                var unusedToo = threads.submit(() -> forward(client, serverPort));
              }
            });
  }

  int port() {
    return listener.getLocalPort();
  }

  private boolean forward(Socket client, int serverPort) throws IOException {
    try (client;
        Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort)) {
      client.setTcpNoDelay(true);
      server.setTcpNoDelay(true);
      var unused =
          threads.submit(
              () -> {
                try (OutputStream out = server.getOutputStream()) {
                  return client.getInputStream().transferTo(out);
                }
              });
      byte[] buffer = new byte[65536];
      for (int length; (length = server.getInputStream().read(buffer)) > 0; ) {
        if (random.nextDouble() < lossRate) {
          dropped.incrementAndGet();
          return false;
        }
        client.getOutputStream().write(buffer, 0, length);
      }
      return true;
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
  }
}
