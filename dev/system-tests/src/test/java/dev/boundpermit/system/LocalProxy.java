package dev.boundpermit.system;

import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.server.jetty.ListenAddress;
import dev.boundpermit.server.jetty.ServerSettings;
import dev.boundpermit.server.log.FinishedRequest;
import dev.boundpermit.server.proxy.ProxyServer;
import dev.boundpermit.server.proxy.TrustedProxies;
import dev.boundpermit.server.proxy.Upstream;
import dev.boundpermit.server.tls.TlsFiles;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.http.PermitGate;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** The proxy in this process. A test changes the settings, and then starts it. */
final class LocalProxy implements AutoCloseable {
  static final Agent AGENT = new Agent();

  private static final String[] OPEN = {"GET /docs/**", "/open/**", "/pay/open/**"};

  String upstreamPath = "";
  Duration timeout = Duration.ofSeconds(30);
  Duration streamTimeout = Duration.ofSeconds(50);
  List<String> trusted = List.of();
  URI publicOrigin;
  boolean reportOnly;
  TlsFiles tls;
  final BlockingQueue<FinishedRequest> logged = new LinkedBlockingQueue<>();

  private PermitVerifier verifier;
  private ProxyServer server;

  /** Returns its port. */
  int start(int service) throws Exception {
    verifier = AGENT.verifier(MemoryConsumeStore.create()).build();
    PermitGate.Builder gate = PermitGate.builder(verifier).open(OPEN).reportOnly(reportOnly);
    if (publicOrigin != null) {
      gate.publicOrigin(publicOrigin);
    }
    server =
        new ProxyServer(
            new ServerSettings(
                new ListenAddress("127.0.0.1", 0), tls, logged::add, new SimpleMeterRegistry()),
            gate.build(),
            new Upstream(
                URI.create("http://127.0.0.1:" + service + upstreamPath),
                timeout,
                streamTimeout,
                null),
            new TrustedProxies(trusted),
            1 << 20,
            Duration.ofSeconds(1));
    return URI.create(server.start()).getPort();
  }

  @Override
  public void close() {
    if (server != null) {
      server.stop();
      verifier.close();
    }
  }
}
