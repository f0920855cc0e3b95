package dev.boundpermit.server.body;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.body.FairShare;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.GracefulHandler;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.component.Graceful;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The handler on a server with eight threads, in front of one that echoes. */
class WholeBodyHandlerTest {
  private static final int MAX_BYTES = 200_000;
  private static final Duration NEVER = Duration.ofHours(1);

  /** Of this, senders may hold a million bytes. */
  private final FairShare memory = new FairShare(2_500_000);

  private final Server server = new Server(new QueuedThreadPool(8));
  private final Semaphore handled = new Semaphore(0);
  private final List<Socket> sockets = new ArrayList<>();
  private final ServerConnector connector = new ServerConnector(server, 1, 1);

  @Test
  void aBodyIsHandedOnWholeHoweverItWasFramed() throws Exception {
    start(NEVER);
    String body = "0123456789".repeat(MAX_BYTES / 10);
    assertThat(answer(send("Content-Length: " + MAX_BYTES, body))).endsWith("\r\n\r\n" + body);
    assertThat(answer(send("Transfer-Encoding: chunked", "2\r\nab\r\n1\r\nc\r\n0\r\n\r\n")))
        .endsWith("\r\n\r\nabc");
    assertThat(answer(send("Content-Length: 0", ""))).startsWith("HTTP/1.1 200");
  }

  @Test
  void slowSendersHoldNoThread() throws Exception {
    start(NEVER);
    for (int i = 0; i < 100; i++) {
      send("Content-Length: 2", "a");
    }
    handled.acquire(100);
    assertThat(answer(send("Content-Length: 2", "ok"))).endsWith("ok");
    sockets.get(0).getOutputStream().write('b');
    assertThat(answer(sockets.get(0))).endsWith("ab");
  }

  @Test
  void aBodyPastTheLimitGets413() throws Exception {
    start(NEVER);
    assertThat(answer(send("Content-Length: " + (MAX_BYTES + 1), "")))
        .startsWith("HTTP/1.1 413")
        .contains("application/problem+json", "\"step\":7");
    assertThat(answer(send("Transfer-Encoding: chunked", "fffff\r\n" + "a".repeat(MAX_BYTES + 1))))
        .startsWith("HTTP/1.1 413");
  }

  @Test
  void aBodyPastTheDeadlineGets408AndLosesItsConnection() throws Exception {
    start(Duration.ofMillis(100));
    assertThat(answer(send("Content-Length: 2", "a")))
        .startsWith("HTTP/1.1 408")
        .contains("did not arrive in time");
    assertThat(memory.claim("").resize(memory.share())).as("all memory is free").isNull();
  }

  @Test
  void aBodyThatIsCutShortGets400() throws Exception {
    start(NEVER);
    Socket sender = send("Content-Length: 2", "a");
    sender.shutdownOutput();
    assertThat(answer(sender)).startsWith("HTTP/1.1 400");
  }

  @Test
  void stalledBodiesMakeRoomForAPromptOne() throws Exception {
    start(NEVER);
    String almost = "a".repeat(MAX_BYTES - 1);
    Socket first = send("Content-Length: " + MAX_BYTES, almost);
    handled.acquire();
    Socket small = send("Content-Length: 2", "a");
    for (int i = 0; i < 8; i++) {
      send("Content-Length: " + MAX_BYTES, almost);
    }
    assertThat(answer(first)).startsWith("HTTP/1.1 503").contains("Retry-After: 1");
    assertThat(answer(send("Content-Length: " + MAX_BYTES, almost + "b"))).endsWith("ab");
    small.getOutputStream().write('b');
    assertThat(answer(small)).endsWith("\r\n\r\nab");
  }

  @Test
  void stoppingAnswersASlowSenderAndDoesNotWaitForIt() throws Exception {
    start(NEVER);
    Socket slow = send("Content-Length: 2", "a");
    handled.acquire();
    CompletableFuture<Void> stopped = Graceful.shutdown(server);
    assertThat(answer(slow)).startsWith("HTTP/1.1 503").contains("is stopping");
    assertThat(stopped).succeedsWithin(Duration.ofMinutes(1));
  }

  @AfterEach
  void stop() throws Exception {
    for (Socket socket : sockets) {
      socket.close();
    }
    server.stop();
  }

  private void start(Duration timeout) throws Exception {
    Handler echo =
        new Handler.Abstract() {
          @Override
          public boolean handle(Request request, Response response, Callback done)
              throws IOException {
            response.write(true, Content.Source.asByteBuffer(request), done);
            return true;
          }
        };
    Handler counting =
        new Handler.Wrapper(
            new WholeBodyHandler(echo, new BodyReader(memory, MAX_BYTES, timeout))) {
          @Override
          public boolean handle(Request request, Response response, Callback done)
              throws Exception {
            boolean taken = super.handle(request, response, done);
            handled.release();
            return taken;
          }
        };
    connector.setHost("127.0.0.1");
    connector.setAcceptQueueSize(200);
    server.addConnector(connector);
    server.setHandler(new GracefulHandler(counting));
    server.start();
  }

  @CanIgnoreReturnValue
  private Socket send(String framing, String body) throws IOException {
    Socket socket = new Socket(InetAddress.getLoopbackAddress(), connector.getLocalPort());
    sockets.add(socket);
    socket.setSoTimeout(60_000);
    String head = "POST / HTTP/1.1\r\nHost: a\r\nConnection: close\r\n" + framing + "\r\n\r\n";
    socket.getOutputStream().write((head + body).getBytes(ISO_8859_1));
    return socket;
  }

  private static String answer(Socket socket) throws IOException {
    return new String(socket.getInputStream().readAllBytes(), ISO_8859_1);
  }
}
