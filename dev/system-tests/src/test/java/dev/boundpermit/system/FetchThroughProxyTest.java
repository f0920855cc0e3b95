package dev.boundpermit.system;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.boundpermit.cli.Main;
import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.ChildProcess;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.zip.GZIPOutputStream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

/** The command fetches a key set from a host that only the proxy can reach. */
@EnabledIfEnvironmentVariable(named = "PERMIT_LONG_TESTS", matches = "true")
class FetchThroughProxyTest {
  private static final String PASSWORD = "password";
  private static final Path PROGRAMS = Path.of(System.getProperty("java.home"), "bin");

  @TempDir static Path folder;

  private final Agent agent = new Agent();
  private final Set<String> fieldsAtTheIssuer = ConcurrentHashMap.newKeySet();
  private HttpsServer issuer;
  private TunnelProxy proxy;

  @BeforeAll
  static void makeCertificate() throws IOException {
    String options =
        "-genkeypair -keyalg EC -dname CN=issuer -ext san=dns:issuer.test,ip:127.0.0.1"
            + " -keystore issuer.p12 -storepass "
            + PASSWORD;
    ChildProcess.start(folder, PROGRAMS.resolve("keytool"), List.of(options.split(" ", 0)))
        .result();
  }

  @BeforeEach
  void start() throws Exception {
    KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
    keys.init(
        KeyStore.getInstance(folder.resolve("issuer.p12").toFile(), PASSWORD.toCharArray()),
        PASSWORD.toCharArray());
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(keys.getKeyManagers(), null, null);
    issuer = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    issuer.setHttpsConfigurator(new HttpsConfigurator(tls));
    issuer.createContext("/", this::serveKeys);
    issuer.start();
    proxy = new TunnelProxy(issuer.getAddress().getPort());
  }

  @AfterEach
  void stop() throws IOException {
    proxy.close();
    issuer.stop(0);
  }

  @Test
  void theVariableNamesTheProxyWhosePasswordTheIssuerNeverSees() throws IOException {
    proxy.required = "Proxy-Authorization: Basic YW5uOnBAc3M=";
    assertThat(verify("issuer.test", "HTTPS_PROXY=http://ann:p%40ss@127.0.0.1:" + proxy.port()))
        .containsPattern("(?m)^verified");
    assertThat(proxy.asked).singleElement().asString().startsWith("CONNECT issuer.test:443 ");
    assertThat(fieldsAtTheIssuer).contains("Accept-encoding").noneMatch(f -> f.startsWith("Proxy"));

    assertThat(verify("issuer.test", "HTTPS_PROXY=http://ann:wrong@127.0.0.1:" + proxy.port()))
        .contains("through the proxy 127.0.0.1:" + proxy.port(), "no password that it accepts")
        .doesNotContain("wrong");
  }

  @Test
  void thePropertiesNameTheProxyAndTheCertificateMustStillBeTheHosts() throws IOException {
    String properties =
        "JDK_JAVA_OPTIONS=-Dhttps.proxyHost=127.0.0.1 -Dhttps.proxyPort=" + proxy.port();
    assertThat(verify("issuer.test", properties)).containsPattern("(?m)^verified");
    assertThat(verify("other.test", properties)).contains("COULD NOT CHECK", "matching other.test");
    assertThat(proxy.asked).hasSizeGreaterThan(1);
  }

  @Test
  void loopbackIsFetchedDirectly() throws IOException {
    assertThat(
            verify(
                "127.0.0.1:" + issuer.getAddress().getPort(),
                "HTTPS_PROXY=127.0.0.1:" + proxy.port()))
        .containsPattern("(?m)^verified");
    assertThat(proxy.asked).isEmpty();
  }

  private void serveKeys(HttpExchange exchange) throws IOException {
    fieldsAtTheIssuer.addAll(exchange.getRequestHeaders().keySet());
    exchange.getResponseHeaders().set("Content-Encoding", "gzip");
    exchange.sendResponseHeaders(200, 0);
    try (OutputStream out = new GZIPOutputStream(exchange.getResponseBody())) {
      out.write(("{\"keys\":[" + issuerJwk() + "]}").getBytes(UTF_8));
    }
  }

  private String issuerJwk() {
    return agent.issuerKey.verificationKey().toJwk();
  }

  /** Runs the command with no variable but this one, and with no name that it could look up. */
  private String verify(String host, String variable) throws IOException {
    Files.writeString(
        folder.resolve("trust.yaml"),
        agent
            .trust("")
            .replace("keys: [" + issuerJwk() + ']', "jwks_uri: 'https://" + host + "/k'"));
    Files.writeString(folder.resolve("request.http"), agent.order().text(), ISO_8859_1);
    Files.writeString(folder.resolve("hosts"), "127.0.0.1 localhost\n");
    try (ChildProcess command =
        ChildProcess.start(
            folder,
            List.of("env", "-i", variable, "CLASSPATH=" + System.getProperty("java.class.path")),
            PROGRAMS.resolve("java"),
            "-XX:TieredStopAtLevel=1",
            "-Djdk.net.hosts.file=hosts",
            "-Djavax.net.ssl.trustStore=issuer.p12",
            "-Djavax.net.ssl.trustStorePassword=" + PASSWORD,
            List.of(Main.class.getName(), "verify", "--trust=trust.yaml", "request.http"))) {
      command.exitCode();
      return command.output();
    }
  }
}
