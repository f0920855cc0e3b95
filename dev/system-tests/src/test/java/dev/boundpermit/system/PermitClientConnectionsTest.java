package dev.boundpermit.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import dev.boundpermit.core.Request;
import dev.boundpermit.core.Response;
import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.Ports;
import dev.boundpermit.issuer.Delivery;
import dev.boundpermit.issuer.PermitClient;
import dev.boundpermit.issuer.Transport;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Refused;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import dev.boundpermit.verifier.trust.Trust;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a presenter concludes when the JDK's real client loses a connection, or makes none. */
class PermitClientConnectionsTest {
  private final Agent agent = new Agent();
  private final int port = Ports.claim();
  private final URI url = URI.create("http://127.0.0.1:" + port + "/v1/transfers");
  private final String permit = agent.order(agent.grant("pay", "{}")).permit.token();
  private final AtomicBoolean allowed = new AtomicBoolean(true);
  private final AtomicInteger effects = new AtomicInteger();
  private final PermitClient client = PermitClient.of(agent.signer, agent.confirmations);

  /** To this client the permit has run out, so it makes one attempt. */
  private final PermitClient once =
      PermitClient.of(
          agent.signer.withClock(Clock.offset(Clock.systemUTC(), Duration.ofMinutes(11))),
          agent.confirmations);

  private final PermitVerifier verifier =
      agent
          .verifier(MemoryConsumeStore.create())
          .trust(
              Trust.parseYaml(agent.trust("").replace("POST /v1/transfers", "GET /v1/transfers")))
          .localPolicy(call -> allowed.get())
          .build();

  PermitClientConnectionsTest() throws IOException {}

  @Test
  void aGetThatRanAndWasResentUnseenIsNotRefused() throws Exception {
    try (Service service = new Service(port)) {
      service.handler = this::actAndHangUpOrRefuse;
      Delivery delivery = send(client, "GET", url);
      assertThat(service.received).hasSize(2);
      assertThat(effects).hasValue(1);
      assertThat(delivery).asString().startsWith("UNKNOWN after 1 attempt");
    }
  }

  @Test
  void aGetThatWasSentOnceAndTurnedAwayIsRefused() throws Exception {
    allowed.set(false);
    try (Service service = new Service(port)) {
      service.handler = this::actAndHangUpOrRefuse;
      assertThat(send(client, "GET", url).outcome()).isEqualTo(Delivery.Outcome.REFUSED);
    }
  }

  @Test
  void aGetThatArrivedIsInDoubtThoughItsResendFoundNoServer() throws Exception {
    Service service = new Service(port);
    service.handler = exchange -> service.close();
    assertThat(send(once, "GET", url).outcome()).isEqualTo(Delivery.Outcome.UNKNOWN);
    assertThat(service.received).isNotEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"GET", "POST"})
  void withNoConnectionNothingWasDelivered(String method) throws Exception {
    assertThat(send(once, method, url)).asString().startsWith("REFUSED").contains("no connection");
  }

  @Test
  void aTlsHandshakeThatNeverEndsDeliversNothing() throws Exception {
    try (Service plain = new Service(port)) {
      assertThat(send(once, "POST", URI.create(url.toString().replace("http:", "https:"))))
          .asString()
          .startsWith("REFUSED")
          .contains("no connection");
      assertThat(plain.received).isEmpty();
    }
  }

  /** By default, HttpURLConnection resends even a POST, and reports only the second failure. */
  @Test
  void anotherClientsFailureToConnectMayFollowAnAttemptThatArrived() throws Exception {
    Service service = new Service(port);
    service.handler = exchange -> service.close();
    Transport resending =
        fields -> {
          HttpURLConnection connection = (HttpURLConnection) url.toURL().openConnection();
          fields.forEach(connection::setRequestProperty);
          connection.setDoOutput(true);
          connection.getOutputStream().close();
          return Response.json(connection.getResponseCode(), "{}");
        };
    Delivery delivery = once.send("POST", url, new byte[0], permit, resending);
    assertThat(service.received).isNotEmpty();
    assertThat(delivery.outcome()).isEqualTo(Delivery.Outcome.UNKNOWN);
  }

  private Delivery send(PermitClient presenter, String method, URI to) throws Exception {
    return presenter.send(
        HttpClient.newHttpClient(),
        HttpRequest.newBuilder(to)
            .timeout(Duration.ofSeconds(to.getScheme().equals("https") ? 1 : 30))
            .method(method, HttpRequest.BodyPublishers.noBody())
            .build(),
        permit);
  }

  private void actAndHangUpOrRefuse(HttpExchange exchange) throws IOException {
    var verdict =
        verifier.verify(
            Request.builder("GET", url.getAuthority(), url.getPath())
                .scheme("http")
                .headers(exchange.getRequestHeaders())
                .build());
    if (verdict instanceof Verified) {
      effects.incrementAndGet();
      allowed.set(false);
      throw new IOException("the connection is closed with no answer");
    }
    Response refusal = ((Refused) verdict).response();
    exchange.getResponseHeaders().putAll(refusal.headers());
    exchange.sendResponseHeaders(refusal.status(), 0);
    exchange.getResponseBody().write(refusal.body());
  }
}
