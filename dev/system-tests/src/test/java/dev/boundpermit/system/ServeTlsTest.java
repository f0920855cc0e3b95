package dev.boundpermit.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.boundpermit.cli.Main;
import dev.boundpermit.core.internal.io.DaemonThreads;
import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.ChildProcess;
import dev.boundpermit.fixtures.PermitRequest;
import dev.boundpermit.fixtures.Ports;
import dev.boundpermit.fixtures.RawHttpConnection;
import dev.boundpermit.fixtures.Reply;
import dev.boundpermit.issuer.Confirmation;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

/** What the proxy confirms when the service behind it speaks TLS, and the connection fails. */
@Tag("once")
@EnabledIfEnvironmentVariable(named = "PERMIT_LONG_TESTS", matches = "true")
class ServeTlsTest {
  private static final String PASSWORD = "password";

  private final Agent agent = new Agent();
  private final InetAddress loopback = InetAddress.getLoopbackAddress();
  private final AtomicInteger received = new AtomicInteger();

  @TempDir Path folder;

  @Test
  @SuppressWarnings("try") // The silent socket only needs to be there.
  void aFailedHandshakeIsNothingDoneAndAHangUpAfterOneIsUnknown() throws Exception {
    Path trusted = certificate("trusted.p12", "ip:127.0.0.1");
    Path misnamed = certificate("misnamed.p12", "dns:other.example");
    int upstream = Ports.claim();
    int port = Ports.claim();
    try (ChildProcess proxy =
        serve(
                List.of(),
                "--port=" + port,
                "--upstream=https://127.0.0.1:" + upstream,
                "--upstream-ca=" + authorities(trusted, misnamed))
            .awaitOutput("listening on")) {
      try (ServerSocket silent = new ServerSocket(upstream, 1, loopback)) {
        assertThat(pay(port).showsNoEffect()).as("a handshake that times out").isTrue();
      }
      assertThat(
              payThrough(certificate("unknown.p12", "ip:127.0.0.1"), upstream, port)
                  .showsNoEffect())
          .isTrue();
      assertThat(payThrough(misnamed, upstream, port).showsNoEffect()).isTrue();
      assertThat(received).hasValue(0);
      proxy.awaitOutput("nothing was done. The cause: javax.net.ssl.SSLHandshakeException");
      assertThat(proxy.output()).contains("Check the service's certificate, and --upstream-ca.");
      assertThat(payThrough(trusted, upstream, port).outcome())
          .isEqualTo(Confirmation.Outcome.EFFECT_UNKNOWN);
      assertThat(received).hasValue(1);
      assertThat(payWithAnAnswerOfNoLength(trusted, upstream, port, true).outcome())
          .isEqualTo(Confirmation.Outcome.EFFECTED);
      assertThat(payWithAnAnswerOfNoLength(trusted, upstream, port, false).outcome())
          .isEqualTo(Confirmation.Outcome.EFFECT_UNKNOWN);

      Callable<Reply> open = () -> RawHttpConnection.bare(port, "DELETE /open");
      assertThat(through(misnamed, upstream, open).body()).contains("nothing was done");
      assertThat(received).hasValue(1);
      assertThat(through(trusted, upstream, open).body()).contains("may have acted");
      assertThat(received).hasValueGreaterThan(1);
    }
  }

  @Test
  void withoutAuthoritiesOfItsOwnItTrustsWhatJavaDoes() throws Exception {
    Path trusted = certificate("trusted.p12", "ip:127.0.0.1");
    int upstream = Ports.claim();
    int port = Ports.claim();
    List<String> flags =
        List.of(
            "-Djavax.net.ssl.trustStore=" + trusted,
            "-Djavax.net.ssl.trustStorePassword=" + PASSWORD);
    try (ChildProcess proxy =
        serve(flags, "--port=" + port, "--upstream=https://127.0.0.1:" + upstream)) {
      proxy.awaitOutput("listening on");
      assertThat(payWithAnAnswerOfNoLength(trusted, upstream, port, true).outcome())
          .isEqualTo(Confirmation.Outcome.EFFECTED);
    }
  }

  @Test
  void authoritiesForAServiceWithoutTlsAreRefused() throws Exception {
    try (ChildProcess proxy =
        serve(
            List.of(),
            "--port=0",
            "--upstream=http://127.0.0.1:" + Ports.claim(),
            "--upstream-ca=a.pem")) {
      assertThat(proxy.exitCode()).isEqualTo(2);
      assertThat(proxy.output()).contains("--upstream-ca has no effect");
    }
  }

  private Confirmation pay(int port) throws IOException {
    PermitRequest order = agent.order();
    return order.confirmed(order.send(port));
  }

  private Confirmation payThrough(Path certificate, int upstream, int port) throws Exception {
    return through(certificate, upstream, () -> pay(port));
  }

  /** The service hangs up on each request that it gets. */
  private <T> T through(Path certificate, int upstream, Callable<T> call) throws Exception {
    HttpsServer service = HttpsServer.create(new InetSocketAddress(loopback, upstream), 0);
    service.setHttpsConfigurator(new HttpsConfigurator(serverTls(certificate)));
    service.createContext(
        "/",
        exchange -> {
          received.incrementAndGet();
          throw new IOException("no answer");
        });
    service.start();
    try {
      return call.call();
    } finally {
      service.stop(0);
    }
  }

  private Confirmation payWithAnAnswerOfNoLength(
      Path certificate, int upstream, int port, boolean closesTls) throws Exception {
    try (ServerSocket service = new ServerSocket(upstream, 1, loopback)) {
      FutureTask<Confirmation> payment = new FutureTask<>(() -> pay(port));
      DaemonThreads.start("test", payment);
      try (Socket plain = service.accept()) {
        Socket tls = serverTls(certificate).getSocketFactory().createSocket(plain, null, false);
        RawHttpConnection line = new RawHttpConnection(tls);
        assertThat(line.readThrough("40.00\"}")).startsWith("POST");
        var unused = line.write("HTTP/1.0 201 Created\r\n\r\n{\"t\":");
        if (closesTls) {
          tls.shutdownOutput();
        }
        if (!plain.isOutputShutdown()) {
          plain.shutdownOutput();
        }
        return payment.get();
      }
    }
  }

  private static SSLContext serverTls(Path certificate) throws Exception {
    KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
    keys.init(
        KeyStore.getInstance(certificate.toFile(), PASSWORD.toCharArray()), PASSWORD.toCharArray());
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(keys.getKeyManagers(), null, null);
    return tls;
  }

  private Path authorities(Path... keyStores) throws Exception {
    StringBuilder pem = new StringBuilder();
    for (Path file : keyStores) {
      byte[] der =
          KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray())
              .getCertificate("mykey")
              .getEncoded();
      pem.append("-----BEGIN CERTIFICATE-----\r\n")
          .append(Base64.getMimeEncoder().encodeToString(der))
          .append("\r\n-----END CERTIFICATE-----\r\n");
    }
    return Files.writeString(folder.resolve("authorities.pem"), pem);
  }

  private Path certificate(String name, String alternativeName) throws Exception {
    Path file = folder.resolve(name);
    Process keytool =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-genkeypair",
                "-keyalg",
                "EC",
                "-dname",
                "CN=" + name,
                "-ext",
                "san=" + alternativeName,
                "-storepass",
                PASSWORD,
                "-keystore",
                file.toString())
            .start();
    assertThat(keytool.waitFor()).isZero();
    return file;
  }

  private ChildProcess serve(List<String> flags, String... options) throws IOException {
    agent.save(folder);
    return ChildProcess.java(
        folder,
        flags,
        Main.class.getName(),
        "serve",
        "--trust=trust.yaml",
        "--key=recipient.jwk",
        "--store=jdbc:sqlite:permits.db",
        "--open=DELETE /open",
        "--upstream-timeout=4",
        List.of(options));
  }
}
