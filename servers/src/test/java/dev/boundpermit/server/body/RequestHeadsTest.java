package dev.boundpermit.server.body;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.Callback;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RequestHeadsTest {
  private final Server server = new Server();
  private final ServerConnector connector = new ServerConnector(server);

  @BeforeEach
  void start() throws Exception {
    connector.setHost("127.0.0.1");
    RequestHeads.limitFields(connector);
    server.addConnector(connector);
    server.setHandler(
        new Handler.Abstract() {
          @Override
          public boolean handle(Request request, Response response, Callback done) {
            done.succeeded();
            return true;
          }
        });
    server.start();
  }

  @AfterEach
  void stop() throws Exception {
    server.stop();
  }

  @Test
  void eachRequestOfAConnectionMayHaveAHundredFields() throws IOException {
    assertThat(answers(head(100) + "\r\n" + head(99) + "Connection: close\r\n\r\n").lines())
        .filteredOn(line -> line.startsWith("HTTP/"))
        .containsExactly("HTTP/1.1 200 OK", "HTTP/1.1 200 OK");
  }

  @Test
  void aHeadWithMoreIsRefusedBeforeItIsFinished() throws IOException {
    assertThat(answers(head(101) + "b")).startsWith("HTTP/1.1 431");
  }

  private static String head(int fields) {
    return "GET / HTTP/1.1\r\nHost: a\r\n" + "a: b\r\n".repeat(fields - 1);
  }

  private String answers(String requests) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), connector.getLocalPort())) {
      socket.setSoTimeout(60_000);
      socket.getOutputStream().write(requests.getBytes(ISO_8859_1));
      return new String(socket.getInputStream().readAllBytes(), ISO_8859_1);
    }
  }
}
