package dev.boundpermit.system;

import dev.boundpermit.fixtures.RawHttpConnection;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A service that writes exactly the bytes that a test gives it, and then hangs up. */
final class ScriptedService implements AutoCloseable {
  interface Script {
    void play(String head, RawHttpConnection line) throws Exception;
  }

  static final String OK = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok";
  static final String EVENT_STREAM =
      "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n";
  static final String WEBSOCKET =
      "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n";

  /** The first request's head on each connection. */
  final List<String> heads = new CopyOnWriteArrayList<>();

  volatile Script script = (head, line) -> line.write(OK);

  private final List<RawHttpConnection> lines = new CopyOnWriteArrayList<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final ServerSocket socket = new ServerSocket(0, 200, InetAddress.getLoopbackAddress());

  ScriptedService() throws IOException {
    threads.execute(this::accept);
  }

  static String chunk(String text) {
    return Integer.toHexString(text.length()) + "\r\n" + text + "\r\n";
  }

  int port() {
    return socket.getLocalPort();
  }

  String lastHead() {
    return heads.get(heads.size() - 1);
  }

  private void accept() {
    try {
      while (true) {
        RawHttpConnection line = new RawHttpConnection(socket.accept());
        lines.add(line);
        threads.execute(() -> serve(line));
      }
    } catch (IOException closed) {
      // The test is over.
    }
  }

  private void serve(RawHttpConnection line) {
    try (line) {
      String head = line.readThrough("\r\n\r\n");
      heads.add(head);
      script.play(head, line);
    } catch (Exception hungUp) {
      // The caller of the proxy sees what came of it.
    }
  }

  @Override
  public void close() throws IOException {
    socket.close();
    threads.shutdownNow();
    for (RawHttpConnection line : lines) {
      line.close();
    }
  }
}
