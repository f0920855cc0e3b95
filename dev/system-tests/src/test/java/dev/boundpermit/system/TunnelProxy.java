package dev.boundpermit.system;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** An HTTP proxy on loopback, whose tunnels all lead to one port, whatever name is asked for. */
final class TunnelProxy implements AutoCloseable {
  /** The head of each request. */
  final List<String> asked = new CopyOnWriteArrayList<>();

  /** Text without which a request gets 407. */
  volatile String required = "";

  private final InetAddress loopback = InetAddress.getLoopbackAddress();
  private final ServerSocket listener = new ServerSocket(0, 50, loopback);
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final int target;

  TunnelProxy(int target) throws IOException {
    this.target = target;
    var unused = threads.submit(this::accept);
  }

  int port() {
    return listener.getLocalPort();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
  }

  private boolean accept() throws IOException {
    while (true) {
      Socket client = listener.accept();
      var unused = threads.submit(() -> tunnel(client));
    }
  }

  private long tunnel(Socket client) throws IOException {
    try (client) {
      String head = headOf(client.getInputStream());
      asked.add(head);
      if (!head.contains(required)) {
        answer(client, "407 No\r\nProxy-Authenticate: Basic realm=\"a\"\r\nContent-Length: 0");
        return 0;
      }
      try (Socket server = new Socket(loopback, target)) {
        answer(client, "200 OK");
        var unused =
            threads.submit(() -> server.getInputStream().transferTo(client.getOutputStream()));
        return client.getInputStream().transferTo(server.getOutputStream());
      }
    }
  }

  private static void answer(Socket client, String rest) throws IOException {
    client.getOutputStream().write(("HTTP/1.1 " + rest + "\r\n\r\n").getBytes(US_ASCII));
  }

  private static String headOf(InputStream in) throws IOException {
    StringBuilder head = new StringBuilder();
    for (int next; head.indexOf("\r\n\r\n") < 0 && (next = in.read()) >= 0; ) {
      head.append((char) next);
    }
    return head.toString();
  }
}
