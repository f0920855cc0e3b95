package dev.boundpermit.example.payments;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.ChildProcess;
import dev.boundpermit.fixtures.NeedsServers;
import dev.boundpermit.fixtures.Ports;
import dev.boundpermit.fixtures.PostgresServer;
import dev.boundpermit.issuer.Delivery;
import dev.boundpermit.issuer.PermitClient;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.web.client.RestClient;

/** The service in its own process, behind the example's nginx, called by both kinds of agent. */
@NeedsServers
class BehindNginxTest {
  private static final Agent AGENT = new Agent();

  @TempDir static Path folder;
  private static PostgresServer database;
  private static ChildProcess service;
  private static ChildProcess nginx;
  private static String origin;

  @BeforeAll
  static void start() throws IOException {
    Keys.save(AGENT, folder);
    database = PostgresServer.started();
    int outer = Ports.claim();
    int inner = Ports.claim();
    origin = "https://localhost:" + outer + "/pay";
    service =
        ChildProcess.java(
                folder,
                PaymentsApplication.class.getName(),
                "--server.port=" + inner,
                "--spring.datasource.url=" + database.url(),
                "--boundpermit.public-origin=" + origin)
            .awaitOutput("Started PaymentsApplication");
    ChildProcess.start(
            folder,
            List.of(
                "openssl req -x509 -newkey rsa:2048 -nodes -keyout tls.key -out tls.crt -subj /CN=localhost -addext subjectAltName=DNS:localhost"
                    .split(" ", 0)))
        .result();
    Files.writeString(
        folder.resolve("nginx.conf"),
        Files.readString(Path.of("nginx.conf"))
            .replace(":8443", ":" + outer)
            .replace(":8080", ":" + inner));
    nginx =
        ChildProcess.start(folder, "nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr")
            .awaitOutput("start worker process");
  }

  @AfterAll
  static void stop() throws IOException {
    Stream.of(nginx, service).filter(Objects::nonNull).forEach(ChildProcess::close);
    database.close();
  }

  @Test
  @EnabledIfEnvironmentVariable(named = "ONEDOOR_PYTHON", matches = ".+")
  void thePythonAgentPaysWithOnedoorsPermitAndChecksTheConfirmation() throws Exception {
    String output = python("a b+c", "40.00").result();
    assertThat(output)
        .contains(
            "effected: "
                + database.sql(
                    "SELECT id FROM transfer WHERE account = 'a b+c' AND amount_eur = 40.00"));

    ChildProcess tooMuch = python("a-2", "2000.00");
    assertThat(tooMuch.exitCode()).isOne();
    assertThat(tooMuch.output()).contains("issuer-out-of-scope");

    Files.writeString(
        folder.resolve("recipient.pub.jwk"), SigningKey.generate().verificationKey().toJwk());
    ChildProcess deceived = python("a-3", "1.00");
    assertThat(deceived.exitCode()).isOne();
    assertThat(deceived.output()).contains("the recipient did not sign it");
  }

  @Test
  void aRestClientPaysWithALargePermit() throws Exception {
    String body = Agent.BODY.replace("{", "{\"memo\":\"" + "m".repeat(9000) + "\",");
    String permit =
        AGENT
            .order(
                AGENT
                    .grant("payments.transfer/1", body.replace("{", "{\"account\":\"rest\","))
                    .lifetime(Duration.ofSeconds(60))
                    .omitLargerThan(10_000))
            .permit
            .token();
    RestClient rest =
        RestClient.builder()
            .requestFactory(new JdkClientHttpRequestFactory(trustingNginx()))
            .build();

    Delivery delivery =
        RestClientAgent.pay(
            PermitClient.of(AGENT.signer, AGENT.confirmations),
            rest,
            URI.create(origin + "/v1/accounts/rest/transfers"),
            body.getBytes(UTF_8),
            permit);
    assertThat(delivery.outcome()).as("%s", delivery).isEqualTo(Delivery.Outcome.EFFECTED);
    assertThat(delivery.confirmation().orElseThrow().actionId())
        .contains(database.sql("SELECT string_agg(id, ',') FROM transfer WHERE account = 'rest'"));
  }

  private static ChildProcess python(String account, String amount) throws IOException {
    return ChildProcess.start(
        folder,
        System.getenv("ONEDOOR_PYTHON"),
        "-B",
        Path.of("../onedoor-agent/present.py").toAbsolutePath(),
        origin,
        account,
        "webshop",
        amount);
  }

  private static HttpClient trustingNginx() throws Exception {
    KeyStore roots = KeyStore.getInstance(KeyStore.getDefaultType());
    roots.load(null);
    roots.setCertificateEntry(
        "nginx",
        CertificateFactory.getInstance("X.509")
            .generateCertificate(
                new ByteArrayInputStream(Files.readAllBytes(folder.resolve("tls.crt")))));
    TrustManagerFactory trust =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(roots);
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(null, trust.getTrustManagers(), null);
    return HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).sslContext(tls).build();
  }
}
