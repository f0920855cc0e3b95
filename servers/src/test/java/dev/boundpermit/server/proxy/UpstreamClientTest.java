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
  void aConnectionThatIsSlowToSetUpStillCarriesItsRequest() throws Exception {
    Request call = request().transport(new SlowSetUp());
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
    Request call = request();
    var unused =
        upstream.client().resolveDestination(call).getConnectionPool().preCreateConnections(1);
    try (Socket socket = accept()) {
      assertThat(socket.getInputStream().read()).isEqualTo(-1);
    }
  }

  /** Nothing aborts the request here, as when the thread that does so has been held up. */
  @Test
  void aRequestOfWhichOneByteArrivedMayHaveArrived() throws Exception {
    request().send(result -> {});
    try (Socket socket = accept()) {
      assertThat(socket.getInputStream().read()).isEqualTo('P');
      assertThat(progress.mayHaveArrived()).isTrue();
    }
  }

  private Request request() throws Exception {
    Duration timeout = Duration.ofSeconds(50);
    URI url = URI.create("http://127.0.0.1:" + service.getLocalPort());
    upstream = new Upstream(url, timeout, timeout, null);
    upstream.client().start();
    return upstream.request("POST", HttpURI.from("/pay"), Pool.SINGLE_USE).onRequestBegin(progress);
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
