package dev.boundpermit.system;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.PrivateKeyText;
import dev.boundpermit.fixtures.ChildProcess;
import dev.boundpermit.fixtures.NeedsServers;
import dev.boundpermit.fixtures.Polling;
import dev.boundpermit.fixtures.RawHttpConnection;
import dev.boundpermit.server.jetty.JettyServer;
import dev.boundpermit.server.jetty.ListenAddress;
import dev.boundpermit.server.jetty.ServerSettings;
import dev.boundpermit.server.tls.TlsFiles;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The servers' own TLS, on files that openssl wrote, with a curl that trusts only the root. */
@NeedsServers
@Tag("once")
class ServerTlsTest {
  private static final String FILES =
      """
      set -e
      ec='-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes'
      openssl req -x509 $ec -keyout root.key -out root.crt -subj /CN=root
      openssl req -x509 $ec -keyout ca.key -out ca.crt -subj /CN=ca -CA root.crt -CAkey root.key
      openssl genrsa -traditional -out pkcs1.key 2048
      openssl pkey -in pkcs1.key -out pkcs8.key
      openssl ecparam -genkey -name prime256v1 -out sec1.key
      openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-384 -out p384.key
      openssl genpkey -algorithm ed25519 -out ed25519.key
      openssl ecparam -genkey -name secp256k1 -out koblitz.key
      for name in pkcs1 sec1 p384 ed25519 koblitz; do
        openssl req -x509 -key $name.key -out $name.crt -subj /CN=$name -CA ca.crt -CAkey ca.key \\
          -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:false
        cat $name.crt ca.crt > $name.pem
      done
      cat root.crt ca.crt sec1.crt ca.crt > unordered.pem
      cat sec1.key sec1.pem > both.pem
      cat sec1.pem p384.crt > stray.pem
      cat sec1.key p384.key > two.key
      head -n -3 sec1.pem > cut.pem
      { printf %s "$(cat sec1.crt)"; cat ca.crt; } > joined.pem
      tr '\\n' ' ' < p384.key > one-line.key
      : > empty.pem
      openssl pkcs12 -export -in sec1.pem -inkey sec1.key -passout pass:word -out all.p12
      openssl pkcs12 -in all.p12 -passin pass:word -nodes -out bags.pem
      openssl pkey -in pkcs1.key -aes256 -passout pass:word -out locked8.key
      openssl rsa -in pkcs1.key -traditional -aes256 -passout pass:word -out locked1.key
      openssl x509 -in sec1.crt -outform der -out sec1.der
      openssl req -new -key sec1.key -subj /CN=sec1 -out request.pem
      """;

  @TempDir static Path folder;

  @BeforeAll
  static void writeFiles() throws IOException {
    shell(FILES);
    Files.writeString(folder.resolve("windows.pem"), saved("sec1.crt") + saved("ca.crt"));
    Files.writeString(folder.resolve("windows.key"), saved("sec1.key"));
    Files.writeString(folder.resolve("utf16.pem"), saved("sec1.crt").substring(1), UTF_16);
  }

  @ParameterizedTest
  @CsvSource({
    "pkcs1.pem, pkcs1.key",
    "pkcs1.pem, pkcs8.key",
    "sec1.pem, sec1.key",
    "p384.pem, p384.key",
    "ed25519.pem, ed25519.key",
    "unordered.pem, sec1.key",
    "both.pem, both.pem",
    "bags.pem, bags.pem",
    "windows.pem, windows.key"
  })
  void curlAcceptsWhatIsServedFrom(String certificate, String key) throws Exception {
    try (TlsFiles files = files(certificate, key);
        JettyServer server = server(files)) {
      assertThat(shell("curl -sS --cacert root.crt " + server.bind())).isEqualTo("https");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "sec1.key | sec1.pem | sec1.key: it holds a private key and no certificate; are the certificate and its key swapped?",
        "sec1.pem | sec1.pem | it holds a certificate and no private key",
        "sec1.pem | p384.key | the key does not match the certificate of \"CN=sec1\"",
        "unordered.pem | p384.key | the key does not match the certificate of \"CN=sec1\"",
        "sec1.pem | pkcs1.key | the key does not match",
        "ca.crt | sec1.key | the key does not match the certificate of \"CN=ca\"",
        "pkcs1.pem | locked8.key | locked8.key: the key is encrypted",
        "pkcs1.pem | locked1.key | locked1.key: the key is encrypted",
        "stray.pem | sec1.key | \"CN=p384\" is not part of the chain",
        "sec1.pem | two.key | it holds 2 private keys",
        "cut.pem | sec1.key | PEM block 2 is damaged",
        "joined.pem | sec1.key | joined.pem: a PEM block is damaged",
        "p384.pem | one-line.key | one-line.key: a PEM block is damaged",
        "empty.pem | sec1.key | it holds no certificate",
        "request.pem | sec1.key | it holds a request for a certificate",
        "sec1.der | sec1.key | it is not PEM text",
        "all.p12 | all.p12 | it is not PEM text",
        "utf16.pem | sec1.key | it is not PEM text in UTF-8",
        "koblitz.pem | koblitz.key | the key is of a kind that is not supported"
      })
  void wrongFilesAreRefusedWithTheCause(String certificate, String key, String cause) {
    assertThatThrownBy(() -> files(certificate, key))
        .isInstanceOf(FormatException.class)
        .hasMessageContaining(cause)
        .message()
        .matches(message -> !PrivateKeyText.isIn(message))
        .doesNotContainPattern("[A-Za-z0-9+]{40}");
  }

  @Test
  void aRenewalByLinksReachesNewConnections() throws Exception {
    shell("ln -s sec1.pem fullchain.pem; ln -s sec1.key privkey.pem");
    try (TlsFiles files = files("fullchain.pem", "privkey.pem");
        JettyServer server = server(files)) {
      String connect = "curl -sSv --cacert root.crt " + server.bind();
      assertThat(shell(connect)).contains("subject: CN=sec1");
      shell("ln -sf pkcs1.pem fullchain.pem; ln -sf pkcs1.key privkey.pem");
      Polling.until("it is renewed", () -> shell(connect).contains("subject: CN=pkcs1"));
    }
  }

  @Test
  void itSpeaksTls12And13AndNothingOlderToAnyHostName() throws Exception {
    try (TlsFiles files = files("pkcs1.pem", "pkcs1.key");
        JettyServer server = server(files)) {
      String curl = "curl -sS --cacert root.crt -H 'Host: other.example' " + server.bind();
      assertThat(shell(curl + " --tls-max 1.2") + shell(curl + " --tlsv1.3"))
          .isEqualTo("httpshttps");
      assertThat(shell("! " + curl + " --tlsv1.1 --tls-max 1.1 --ciphers DEFAULT@SECLEVEL=0"))
          .contains("alert protocol version");
    }
  }

  @Test
  void theProxyPassesOnActionsAndWebSocketsThatComeOverTls() throws Exception {
    try (TlsFiles files = files("sec1.pem", "sec1.key");
        ScriptedService service = new ScriptedService();
        LocalProxy proxy = new LocalProxy()) {
      proxy.tls = files;
      int port = proxy.start(service.port());
      try (RawHttpConnection line = connect(port)) {
        line.write(LocalProxy.AGENT.order().signedFor("https://payments.example").text());
        assertThat(line.read().body()).isEqualTo("ok");
        assertThat(service.lastHead()).contains("X-Forwarded-Proto: https\r");
      }
      service.script =
          (head, line) -> line.write(ScriptedService.WEBSOCKET).write(line.readThrough("."));
      try (RawHttpConnection line = connect(port)) {
        line.write(
                "GET /docs/chat HTTP/1.1\r\nHost: a\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n")
            .readThrough("\r\n\r\n");
        String severalRecords = "x".repeat(50_000) + '.';
        assertThat(line.write(severalRecords).readThrough(".")).isEqualTo(severalRecords);
      }
    }
  }

  private static RawHttpConnection connect(int port) throws Exception {
    KeyStore roots = KeyStore.getInstance("PKCS12");
    roots.load(null, null);
    try (InputStream root = Files.newInputStream(folder.resolve("root.crt"))) {
      roots.setCertificateEntry(
          "root", CertificateFactory.getInstance("X.509").generateCertificate(root));
    }
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(roots);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, trust.getTrustManagers(), null);
    return new RawHttpConnection(context.getSocketFactory().createSocket("127.0.0.1", port));
  }

  private static TlsFiles files(String certificate, String key) throws IOException {
    return TlsFiles.watching(folder.resolve(certificate), folder.resolve(key));
  }

  /** It answers with the request's scheme. */
  private static JettyServer server(TlsFiles files) throws Exception {
    JettyServer server =
        new JettyServer(
            "test",
            16,
            new ServerSettings(
                new ListenAddress("127.0.0.1", 0), files, request -> {}, new SimpleMeterRegistry()),
            http -> {});
    server.server().setStopTimeout(0);
    server.start(
        new Handler.Abstract() {
          @Override
          public boolean handle(Request request, Response response, Callback done) {
            Content.Sink.write(response, true, request.getHttpURI().getScheme(), done);
            return true;
          }
        });
    return server;
  }

  /** Returns a file as it looks after a paste into Notepad. */
  private static String saved(String name) throws IOException {
    return "\uFEFF  " + Files.readString(folder.resolve(name)).replace("\n", " \r\n  ") + "\r\n";
  }

  private static String shell(String script) throws IOException {
    return ChildProcess.start(folder, "sh", "-c", script).result();
  }
}
