package dev.boundpermit.server.tls;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.StringWriter;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Date;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which changes of the files come into force. The system tests hold the forms of the files. */
class TlsFilesTest {
  private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");

  private record Issued(String certificate, String key, Instant expiry) {}

  @TempDir Path folder;
  private Path certificate;
  private Path key;
  private Issued first;
  private TlsFiles files;

  @BeforeEach
  void open() throws Exception {
    certificate = folder.resolve("cert.pem");
    key = folder.resolve("key.pem");
    first = issue(-10, 10);
    save(first);
    files = new TlsFiles(certificate, key, Clock.fixed(NOW, ZoneOffset.UTC));
  }

  @AfterEach
  void close() {
    files.close();
  }

  @Test
  void aRenewalThatIsHalfWrittenIsNeitherUsedNorReported() throws Exception {
    Issued next = issue(-10, 20);
    Files.writeString(certificate, next.certificate());
    files.poll();
    Files.writeString(key, next.key());
    files.poll();
    assertThat(files.failure()).isEmpty();
    assertThat(files.expiry()).isEqualTo(first.expiry());
    files.poll();
    assertThat(files.expiry()).isEqualTo(next.expiry());
  }

  @Test
  void badFilesAreReportedUntilTheyAreMended() throws Exception {
    Files.writeString(certificate, issue(-10, 20).certificate());
    assertRefused("the key does not match");
    Files.delete(key);
    assertRefused("key.pem");
    save(issue(-10, -5));
    assertRefused("the certificate expired at 2029-12-31T23:59:55Z");
    save(issue(5, 20));
    assertRefused("the certificate is not valid until 2030-01-01T00:00:05Z");

    save(first);
    files.poll();
    files.poll();
    assertThat(files.failure()).isEmpty();
  }

  @Test
  void aCertificateThatExpiresInForceIsInvalid() throws Exception {
    assertThat(files.invalidity()).isEmpty();
    try (TlsFiles later =
        new TlsFiles(certificate, key, Clock.fixed(NOW.plusSeconds(11), ZoneOffset.UTC))) {
      assertThat(later.invalidity()).contains("the certificate expired at 2030-01-01T00:00:10Z");
    }
  }

  private void assertRefused(String cause) {
    files.poll();
    files.poll();
    assertThat(files.failure().orElseThrow()).contains(cause);
    assertThat(files.expiry()).isEqualTo(first.expiry());
  }

  private void save(Issued issued) throws Exception {
    Files.writeString(certificate, issued.certificate());
    Files.writeString(key, issued.key());
  }

  private static Issued issue(int fromSeconds, int untilSeconds) throws Exception {
    KeyPair pair = KeyPairGenerator.getInstance("EC").generateKeyPair();
    X500Name name = new X500Name("CN=localhost");
    Instant expiry = NOW.plusSeconds(untilSeconds);
    return new Issued(
        pem(
            new JcaX509v3CertificateBuilder(
                    name,
                    BigInteger.ONE,
                    Date.from(NOW.plusSeconds(fromSeconds)),
                    Date.from(expiry),
                    name,
                    pair.getPublic())
                .build(new JcaContentSignerBuilder("SHA256withECDSA").build(pair.getPrivate()))),
        pem(new JcaPKCS8Generator(pair.getPrivate(), null)),
        expiry);
  }

  private static String pem(Object block) throws Exception {
    StringWriter text = new StringWriter();
    try (JcaPEMWriter writer = new JcaPEMWriter(text)) {
      writer.writeObject(block);
    }
    return text.toString();
  }
}
