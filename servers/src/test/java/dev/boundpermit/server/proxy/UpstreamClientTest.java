package dev.boundpermit.server.proxy;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.server.proxy.UpstreamClient.Pool;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.eclipse.jetty.client.CompletableResponseListener;
import org.eclipse.jetty.client.Request;
import org.eclipse.jetty.http.HttpURI;
import org.eclipse.jetty.io.ClientConnectionFactory;
import org.eclipse.jetty.io.ClientConnector;
import org.eclipse.jetty.io.Transport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The connection to the service, when the proxy's own threads are held up at a bad moment. */
@Timeout(60)
class UpstreamClientTest {
  private final ServerSocket service = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
  private final UpstreamProgress progress = new UpstreamProgress();
  private Upstream upstream;

  UpstreamClientTest() throws IOException {}

  @AfterEach
  void stop() throws Exception {
    upstream.client().stop();
    service.close();
  }

  @Test
  void aConnectionThatIsSlowToSetUpStillCarriesItsAction() throws Exception {
    Request call = action("http").transport(new SlowSetUp());
    var answer = new CompletableResponseListener(call).send();
    try (Socket socket = accept()) {
      if (socket.getInputStream().read() >= 0) {
        socket
            .getOutputStream()
            .write("HTTP/1.1 201 Created\r\nContent-Length: 0\r\n\r\n".getBytes(US_ASCII));
      }
      assertThat(answer.get(20, SECONDS).getStatus()).isEqualTo(201);
    }
  }

  /** Otherwise a later action would get it, perhaps just as the service closes it. */
  @Test
  void aConnectionThatNoRequestTookIsSoonClosed() throws Exception {
    Request call = action("http");
    var unused =
        upstream.client().resolveDestination(call).getConnectionPool().preCreateConnections(1);
    try (Socket socket = accept()) {
      assertThat(socket.getInputStream().read()).isEqualTo(-1);
    }
  }

  /** Nothing aborts the request here, as when the thread that does so has been held up. */
  @ParameterizedTest
  @ValueSource(strings = {"http", "https"})
  void aRequestThatWasGivenUpBeforeItBeganSendsNoByte(String scheme) throws Exception {
    Request call = action(scheme);
    assertThat(progress.giveUp()).isFalse();
    call.send(result -> {});
    try (Socket socket = accept()) {
      byte[] received = socket.getInputStream().readNBytes(1);
      // A TLS handshake may have begun, and its first record is of type 22.
      assertThat(received).isIn(new byte[0], new byte[] {22});
    }
  }

  @Test
  void aHandshakeThatWasGivenUpCannotFinish() throws Exception {
    CompletableFuture<Request> begun = new CompletableFuture<>();
    action("https").onRequestBegin(begun::complete).send(result -> {});
    try (Socket socket = accept()) {
      begun.get(20, SECONDS);
      assertThat(progress.giveUp()).isFalse();
      // It returns only once the proxy has closed the connection.
      socket.getInputStream().readAllBytes();
    }
  }

  @Test
  void aRequestOfWhichOneByteArrivedMayHaveArrived() throws Exception {
    action("http").send(result -> {});
    try (Socket socket = accept()) {
      assertThat(socket.getInputStream().read()).isEqualTo('P');
      assertThat(progress.giveUp()).isTrue();
    }
  }

  private Request action(String scheme) throws Exception {
    Duration timeout = Duration.ofSeconds(50);
    URI url = URI.create(scheme + "://127.0.0.1:" + service.getLocalPort());
    upstream = new Upstream(url, timeout, timeout);
    upstream.client().start();
    return upstream.request("POST", HttpURI.from("/pay"), Pool.ACTIONS).onRequestBegin(progress);
  }

  private Socket accept() throws IOException {
    service.setSoTimeout(20_000);
    Socket socket = service.accept();
    socket.setSoTimeout(20_000);
    return socket;
  }

  /** Waits until the client's timer has run all that was due within the time for an idle one. */
  private static final class SlowSetUp extends Transport.Wrapper {
    SlowSetUp() {
      super(Transport.TCP_IP);
    }

    @Override
    public ClientConnectionFactory newClientConnectionFactory(
        ClientConnector connector, ClientConnectionFactory factory) {
      return (endPoint, context) -> {
        CompletableFuture<Boolean> due = new CompletableFuture<>();
        connector.getScheduler().schedule(() -> due.complete(true), 1200, MILLISECONDS);
        due.join();
        return factory.newConnection(endPoint, context);
      };
    }
  }
}
