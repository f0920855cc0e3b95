package dev.boundpermit.example;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.boundpermit.fixtures.AdapterContract;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.http.GateSettings;
import dev.boundpermit.verifier.http.PermitGate;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class PermitHandlerTest extends AdapterContract {
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private HttpServer server;

  @Override
  protected int start(PermitVerifier verifier, Consumer<GateSettings<?>> settings)
      throws IOException {
    PermitGate.Builder gate = PermitGate.builder(verifier);
    settings.accept(gate);
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setExecutor(threads);
    server.createContext(
        "/",
        new PermitHandler(
            gate.build(),
            (head, body, verified) ->
                handle(
                    head.path(),
                    String.join(",", head.headers("Content-Type")),
                    body.readAllBytes())));
    server.start();
    return server.getAddress().getPort();
  }

  @Override
  protected void stop() {
    server.stop(0);
    threads.shutdown();
  }

  @Test
  void theWholeAdapterHasFewerThan100Lines() throws IOException {
    assertThat(
            Files.readAllLines(Path.of("src/main/java/dev/boundpermit/example/PermitHandler.java")))
        .hasSizeLessThan(100);
  }
}
