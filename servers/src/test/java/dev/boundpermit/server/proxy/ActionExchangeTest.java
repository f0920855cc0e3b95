package dev.boundpermit.server.proxy;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.core.internal.io.DaemonThreads;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import org.eclipse.jetty.http.MetaData;
import org.eclipse.jetty.util.thread.ScheduledExecutorScheduler;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class ActionExchangeTest {
  private static final String HEAD = "POST /pay HTTP/1.1\r\n\r\n";

  private final ServerSocket service = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
  private final ScheduledExecutorScheduler scheduler = new ScheduledExecutorScheduler();
  private final ByteArrayOutputStream body = new ByteArrayOutputStream();
  private Duration timeout = Duration.ofSeconds(50);
  private String method = "POST";
  private Upstream upstream;
  private ActionExchange exchange;

  ActionExchangeTest() throws IOException {}

  @AfterEach
  void stop() throws Exception {
    upstream.client().stop();
    scheduler.stop();
    service.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "HTTP/1.1 201 Created~A: b~Content-Length: 4~~paid",
        "HTTP/1.1 201 Created~A: b~Transfer-Encoding: chunked~~1~p~3~aid~0~Trailer: x~~",
        "HTTP/1.0 201 Created~A: b~~paid",
        "HTTP/1.1 100 Continue~~HTTP/1.1 103 Hints~A: early~~HTTP/1.1 201 Created~A: b~~paid"
      })
  void anAnswerIsReadWholeInEachFraming(String answer) throws Exception {
    MetaData.Response head = answered(answer).get();

    assertThat(head.getStatus()).isEqualTo(201);
    assertThat(head.getHttpFields().getValuesList("A")).containsExactly("b");
    assertThat(body.toString(US_ASCII)).isEqualTo("paid");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "HTTP/1.1 201 Cre",
        "HTTP/1.1 201 Created~A: b~",
        "HTTP/1.1 100 Continue~~",
        "HTTP/1.1 201 Created~Content-Length: 5~~paid",
        "HTTP/1.1 201 Created~Transfer-Encoding: chunked~~4~paid~",
        "HTTP/1.1 201 Created~Content-Length: 4~Content-Length: 3~~paid",
        "HTTP/1.1 101 Switching Protocols~~",
        "SSH-2.0-OpenSSH~"
      })
  void anythingLessFailsAndMayHaveArrived(String answer) throws Exception {
    assertThatThrownBy(answered(answer)::get).hasCauseInstanceOf(IOException.class);
    assertThat(exchange.mayHaveArrived()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"HEAD, 200", "POST, 204", "POST, 304"})
  void anAnswerThatHasNoBodyEndsWithItsHead(String sent, int status) throws Exception {
    method = sent;
    Future<MetaData.Response> answer = send("http", 0);
    try (Socket socket = service.accept()) {
      write(
          socket, "HTTP/1.1 " + status + " Fine~" + (status == 204 ? "~" : "Content-Length: 9~~"));

      assertThat(answer.get().getStatus()).isEqualTo(status);
    }
  }

  @Test
  void anUploadThatTheServiceNeverReadsStillGetsItsAnswer() throws Exception {
    Future<MetaData.Response> answer = send("http", 32 << 20);
    try (Socket socket = service.accept()) {
      write(socket, "HTTP/1.1 413 Too Large~Content-Length: 0~~");

      assertThat(answer.get().getStatus()).isEqualTo(413);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 8170, 8171, 8192, 8193, 100_000})
  void aBodyOfAnySizeArrivesOnceAndTheConnectionIsThenClosed(int bytes) throws Exception {
    Future<MetaData.Response> answer = send("http", bytes);
    try (Socket socket = service.accept()) {
      assertThat(socket.getInputStream().readNBytes(HEAD.length())).asString().isEqualTo(HEAD);
      assertThat(socket.getInputStream().readNBytes(bytes)).isEqualTo(randomBytes(bytes));
      write(socket, "HTTP/1.1 204 Fine~~");

      assertThat(answer.get().getStatus()).isEqualTo(204);
      assertThat(socket.getInputStream().read()).isEqualTo(-1);
    }
  }

  @ParameterizedTest
  @CsvSource({"http, true", "https, false"})
  void aSilentServiceIsCutOffAndAHandshakeSendsNothingOfTheAction(String scheme, boolean arrived)
      throws Exception {
    timeout = Duration.ofSeconds(2);
    Future<MetaData.Response> answer = send(scheme, 0);
    try (Socket socket = service.accept()) {
      assertThatThrownBy(answer::get).hasCauseInstanceOf(TimeoutException.class);

      assertThat(exchange.mayHaveArrived()).isEqualTo(arrived);
      assertThat(new String(socket.getInputStream().readAllBytes(), US_ASCII).contains("/pay"))
          .isEqualTo(arrived);
    }
  }

  @Test
  void aBrokenChunkFailsAtOnceThoughTheServiceStaysConnected() throws Exception {
    Future<MetaData.Response> answer = send("http", 0);
    try (Socket socket = service.accept()) {
      write(socket, "HTTP/1.1 201 Created~Transfer-Encoding: chunked~~zz~");

      assertThatThrownBy(answer::get).hasCauseInstanceOf(IOException.class);
    }
  }

  @Test
  void nothingArrivesAtAServiceThatIsDown() throws Exception {
    service.close();

    assertThatThrownBy(send("http", 0)::get).hasCauseInstanceOf(ConnectException.class);
    assertThat(exchange.mayHaveArrived()).isFalse();
  }

  private Future<MetaData.Response> answered(String text) throws Exception {
    Future<MetaData.Response> answer = send("http", 0);
    try (Socket socket = service.accept()) {
      assertThat(socket.getInputStream().readNBytes(HEAD.length())).hasSize(HEAD.length());
      write(socket, text);
    }
    return answer;
  }

  private Future<MetaData.Response> send(String scheme, int bytes) throws Exception {
    upstream =
        new Upstream(
            URI.create(scheme + "://127.0.0.1:" + service.getLocalPort()), timeout, timeout, null);
    upstream.client().start();
    scheduler.start();
    exchange = upstream.newExchange(scheduler);
    ForwardedAction action =
        new ForwardedAction(
            method, HEAD.getBytes(US_ASCII), new ByteArrayInputStream(randomBytes(bytes)), bytes);
    FutureTask<MetaData.Response> answer = new FutureTask<>(() -> exchange.send(action, body));
    DaemonThreads.start("test", answer);
    return answer;
  }

  private static byte[] randomBytes(int count) {
    byte[] bytes = new byte[count];
    new Random(count).nextBytes(bytes);
    return bytes;
  }

  private static void write(Socket socket, String text) throws IOException {
    socket.getOutputStream().write(text.replace("~", "\r\n").getBytes(US_ASCII));
  }
}
