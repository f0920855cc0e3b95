package dev.boundpermit.issuer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.sun.net.httpserver.HttpServer;
import dev.boundpermit.core.Action;
import dev.boundpermit.core.Request;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import dev.boundpermit.verifier.trust.ActionType;
import dev.boundpermit.verifier.trust.Trust;
import dev.boundpermit.verifier.trust.TrustedIssuer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the JDK's client really sends is what was signed. */
class RequestSignerTest {
  private final SigningKey bank = SigningKey.generate();
  private final SigningKey agent = SigningKey.generate();
  private final RequestSigner signer = RequestSigner.of(agent);
  private HttpServer server;

  @BeforeEach
  void startARecipient() throws IOException {
    Trust trust =
        Trust.builder("api")
            .presenterKey(agent.verificationKey())
            .actionType(ActionType.builder("pay", "POST /pay/{to}").query("memo").build())
            .actionType(ActionType.builder("look", "GET /").build())
            .issuer(
                TrustedIssuer.builder("bank")
                    .key(bank.verificationKey())
                    .mayGrant("pay")
                    .mayGrant("look")
                    .build())
            .build();
    PermitVerifier verifier =
        PermitVerifier.builder().trust(trust).store(MemoryConsumeStore.create()).build();
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          Request request =
              Request.builder(
                      exchange.getRequestMethod(),
                      exchange.getRequestHeaders().getFirst("Host"),
                      exchange.getRequestURI().toString())
                  .scheme("http")
                  .headers(exchange.getRequestHeaders())
                  .body(exchange.getRequestBody().readAllBytes())
                  .build();
          exchange.getResponseHeaders().add("Verdict", verifier.verify(request).toString());
          exchange.sendResponseHeaders(204, -1);
          exchange.close();
        });
    server.start();
  }

  @AfterEach
  void stopIt() {
    server.stop(0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "/", "/?", "/#fragment"})
  void aRequestWithoutBodyOrQueryVerifiesInBothForms(String target) throws Exception {
    for (RequestSigner form : List.of(signer, signer.withEmptyQuery())) {
      assertThat(send(form.sign(to(target).build(), permit("look", "{}")))).isEqualTo("verified");
    }
  }

  @Test
  void aStreamIsReadOnceAndOldFieldsAreReplaced() throws Exception {
    InputStream once = new ByteArrayInputStream("{\"n\":1}".getBytes(UTF_8));
    HttpRequest request =
        to("/pay/café?memo=a%20b+é")
            .header("Idempotency-Key", "old")
            .POST(HttpRequest.BodyPublishers.ofInputStream(() -> once))
            .build();
    String permit = permit("pay", "{\"to\":\"café\",\"memo\":\"a b é\",\"n\":1}");
    HttpRequest signed = signer.sign(request, permit);
    assertThat(send(signed)).isEqualTo("verified");
    assertThat(send(signer.sign(signed, permit)))
        .contains("step 13", "this request was verified before");
  }

  @Test
  void theFieldsAreSpelledAsOnedoorDemands() {
    Map<String, String> fields =
        signer
            .withClock(Clock.fixed(Instant.ofEpochSecond(1790000005), ZoneOffset.UTC))
            .fields("GET", URI.create("https://api.example"), new byte[0], permit("look", "{}"));
    assertThat(fields)
        .containsEntry("Content-Digest", "sha-256=:47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU=:")
        .containsEntry(
            "Signature-Input",
            """
            sig1=("@method" "@authority" "@path" "@query" "content-digest" "idempotency-key" "aadp-permit");\
            created=1790000005;keyid="%s";alg="ed25519\""""
                .formatted(agent.verificationKey().thumbprint()));
  }

  @Test
  void whatCouldNotBeVerifiedIsNotSigned() {
    String permit = permit("look", "{}");
    HttpRequest request = to("/").build();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> RequestSigner.of(bank).sign(request, permit))
        .withMessageContaining("bound to the key");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> signer.sign(request, permit + "\r\nEvil: 1"));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> signer.fields("GET", URI.create("/relative"), new byte[0], permit));
  }

  private HttpRequest.Builder to(String target) {
    return HttpRequest.newBuilder(
        URI.create("http://127.0.0.1:" + server.getAddress().getPort() + target));
  }

  private String permit(String type, String action) {
    Grant grant =
        Grant.builder()
            .subject("agent")
            .audience("api")
            .presenter(agent.verificationKey())
            .action(type, Action.parse(action))
            .build();
    return PermitIssuer.builder().issuer("bank").key(bank).build().mint(grant).token();
  }

  private static String send(HttpRequest request) throws Exception {
    return HttpClient.newHttpClient()
        .send(request, HttpResponse.BodyHandlers.discarding())
        .headers()
        .firstValue("Verdict")
        .orElseThrow();
  }
}
