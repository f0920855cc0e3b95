package dev.boundpermit.rest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.boundpermit.fixtures.AdapterContract;
import dev.boundpermit.fixtures.PermitRequest;
import dev.boundpermit.fixtures.RawHttpConnection;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.http.CheckResult;
import dev.boundpermit.verifier.http.GateListener;
import dev.boundpermit.verifier.http.GateSettings;
import dev.boundpermit.verifier.http.IncomingRequest;
import dev.boundpermit.verifier.http.PermitGate;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.glassfish.jersey.jdkhttp.JdkHttpServerFactory;
import org.glassfish.jersey.media.multipart.MultiPartFeature;
import org.glassfish.jersey.server.ResourceConfig;
import org.junit.jupiter.api.Test;

/** The feature on Jersey in the JDK's own server. */
class JerseyWithoutServletsTest extends AdapterContract {
  private HttpServer server;

  @Override
  protected int start(PermitVerifier verifier, Consumer<GateSettings<?>> settings) {
    PermitGate.Builder gate = PermitGate.builder(verifier);
    settings.accept(gate);
    server = serve(gate.build());
    return server.getAddress().getPort();
  }

  @Override
  protected void stop() {
    server.stop(0);
  }

  @Test
  void aReportTurnsNobodyAway() throws IOException {
    try (PermitVerifier verifier = api.verifier(MemoryConsumeStore.create()).build()) {
      List<String> checks = new CopyOnWriteArrayList<>();
      GateListener listener =
          new GateListener() {
            @Override
            public void onCheck(IncomingRequest request, CheckResult result) {
              checks.add(result.outcome());
            }
          };
      HttpServer reporting =
          serve(PermitGate.builder(verifier).reportOnly(true).listener(listener).build());
      try {
        int at = reporting.getAddress().getPort();
        PermitRequest form =
            api.request(
                "POST",
                "/forms/pay",
                "application/x-www-form-urlencoded",
                "payee=a".getBytes(UTF_8));
        assertThat(List.of(form.send(at).body(), form.send(at).body())).containsOnly("a");
        assertThat(RawHttpConnection.bare(at, "POST /orders").status()).isEqualTo(201);
        assertThat(checks).containsExactly("would-pass", "would-pass", "refused");
      } finally {
        reporting.stop(0);
      }
    }
  }

  private HttpServer serve(PermitGate gate) {
    Logger.getLogger("").setLevel(Level.OFF);
    return JdkHttpServerFactory.createHttpServer(
        URI.create("http://127.0.0.1:0/"),
        new ResourceConfig(MultiPartFeature.class)
            .register(new Orders(this::handle))
            .register(PermitFeature.of(gate)));
  }
}
