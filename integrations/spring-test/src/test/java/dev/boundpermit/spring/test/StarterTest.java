package dev.boundpermit.spring.test;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.PathSpellings;
import dev.boundpermit.fixtures.PermitRequest;
import dev.boundpermit.fixtures.RawHttpConnection;
import dev.boundpermit.fixtures.Reply;
import dev.boundpermit.issuer.Confirmation;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.SpringBootVersion;

/**
 * Requests to one application that has Spring Security, and every filter that Boot can put ahead of
 * ours.
 */
class StarterTest {
  private static final Agent AGENT = new Agent();
  private static final String STAFF =
      "Basic " + Base64.getEncoder().encodeToString("user:word".getBytes(UTF_8));

  private static RunningShop shop;

  private final int before = shop.calls();

  @BeforeAll
  static void start(@TempDir Path folder) throws IOException {
    shop =
        RunningShop.start(
            AGENT,
            folder,
            "boundpermit.protect=/v1",
            "server.forward-headers-strategy=framework",
            "spring.mvc.hiddenmethod.filter.enabled=true");
  }

  @AfterAll
  static void stop() {
    shop.close();
  }

  @Test
  void aControllerGetsTheBodyAndThePermit() throws IOException {
    for (PermitRequest order : List.of(AGENT.order(), AGENT.order().gzipped())) {
      Reply reply = order.send(shop.port());
      assertThat(reply.body() + reply.field("Subject"))
          .contains("\"payee\":\"café\"")
          .endsWith("agent-7");
      assertThat(order.confirmed(reply).actionId()).contains("t-" + shop.calls());
      assertThat(order.send(shop.port()).stored()).isEqualTo(reply.stored());
    }
    assertThat(shop.calls() - before).isEqualTo(2);
  }

  @Test
  void theApplicationHasTheJacksonOfItsBoot() {
    String mapper =
        SpringBootVersion.getVersion().startsWith("3.")
            ? "com.fasterxml.jackson.databind."
            : "tools.jackson.databind.";
    assertThat(shop.context().getBeansOfType(Object.class).values())
        .anyMatch(bean -> bean.getClass().getName().startsWith(mapper));
  }

  @ParameterizedTest
  @CsvSource({
    "callable,200,40.00 as,EFFECTED",
    "stream,200,streamed,EFFECTED",
    "forward,200,pay receipt,EFFECTED",
    "timeout,503,timestamp,EFFECT_UNKNOWN",
    "throw,500,timestamp,EFFECT_UNKNOWN",
    "deny,403,timestamp,EFFECT_UNKNOWN",
    "decline,422,timestamp,REFUSED"
  })
  void howeverAControllerEndsItIsCheckedOnceAndStored(
      String way, int status, String body, Confirmation.Outcome outcome) throws IOException {
    long checks = shop.checks();
    PermitRequest order = AGENT.order().field("Way", way);
    Reply reply = order.send(shop.port());
    assertThat(reply.status() + reply.body())
        .startsWith("" + status)
        .contains(body)
        .doesNotContain("secret");
    assertThat(order.confirmed(reply).outcome()).isEqualTo(outcome);
    assertThat(shop.checks() - checks).isOne();
    assertThat(order.send(shop.port()).stored()).isEqualTo(reply.stored());
    assertThat(shop.calls() - before).isOne();
  }

  @Test
  void aFormIsBoundAndNoHeaderIs() throws IOException {
    for (String method : List.of("POST", "PUT")) {
      assertThat(AGENT.form(method).field("priority", "high").send(shop.port()).body())
          .isEqualTo("40.00 null");
    }
    assertThat(RawHttpConnection.bare(shop.port(), "POST /v1/open/forms", "amount_eur: 9").body())
        .as("what Spring does elsewhere")
        .isEqualTo("9 null");
    assertThat(withoutAmount(AGENT).field("amount_eur", "9").send(shop.port()).body())
        .isEqualTo("null null");
    assertThat(
            withoutAmount(AGENT)
                .field("amount_eur", "9")
                .field("Way", "function")
                .send(shop.port())
                .body())
        .isEqualTo("routed null null");
  }

  @Test
  void aBodyWithNoTypeIsTheJsonThatWasDigested() throws IOException {
    assertThat(
            RawHttpConnection.exchange(
                    shop.port(),
                    AGENT.order().text().replace("Content-Type: application/json\r\n", ""))
                .status())
        .isEqualTo(201);
  }

  @Test
  void securityComesFirstAndBurnsNoPermit() throws IOException {
    PermitRequest order =
        AGENT
            .order(AGENT.grant("account", Agent.BODY.replace("{", "{\"account\":\"a\",")))
            .to("POST", "/v1/accounts/a/transfers");
    assertThat(order.send(shop.port()).status()).isEqualTo(401);
    assertThat(order.field("Authorization", STAFF).send(shop.port()).field("Subject"))
        .isEqualTo("agent-7");
  }

  @Test
  void staffShareARouteUnlessItsHandlerDemandsAPermit() throws IOException {
    String request =
        "POST /v1/transfers HTTP/1.1\r\nHost: h\r\nContent-Type: application/json\r\nContent-Length: 2\r\n%s\r\n\r\n{}";
    assertThat(
            RawHttpConnection.exchange(shop.port(), request.formatted("Authorization: " + STAFF))
                .field("Subject"))
        .isEqualTo("nobody");
    assertThat(RawHttpConnection.exchange(shop.port(), request.formatted("Accept: */*")).status())
        .isEqualTo(403);
    assertThat(
            RawHttpConnection.bare(shop.port(), "POST /v1/receipt", "Authorization: " + STAFF)
                .status())
        .isEqualTo(403);
    assertThat(shop.calls() - before).isOne();
  }

  @Test
  void noSpellingAndNoForwardedFieldGetsPast() throws IOException {
    for (String path : PathSpellings.OF_TRANSFERS) {
      assertThat(RawHttpConnection.bare(shop.port(), "POST " + path, "Way: throw").status())
          .as(path)
          .isIn(400, 403);
    }
    assertThat(
            RawHttpConnection.bare(
                    shop.port(), "POST /v1/transfers", "Way: throw", "X-Forwarded-Prefix: /v1/open")
                .status())
        .isEqualTo(403);
    assertThat(
            AGENT
                .order()
                .signedFor("https://api.example")
                .field("Forwarded", "host=api.example;proto=https")
                .send(shop.port())
                .status())
        .isEqualTo(403);
    assertThat(shop.calls()).isEqualTo(before);
  }

  @Test
  void refusalsAreCountedByStepAndTheStoreIsHealthy() throws IOException {
    assertThat(AGENT.order().body("{}".getBytes(UTF_8)).send(shop.port()).status()).isEqualTo(403);
    assertThat(
            shop.checks(
                "outcome", "refused", "step", "9", "reason", "action-mismatch", "mode", "enforce"))
        .isOne();
    assertThat(shop.health().body()).contains("boundpermit", "enforce").doesNotContain("DOWN");
  }

  private static PermitRequest withoutAmount(Agent agent) {
    return agent
        .order(agent.grant("form", "{}"))
        .to("POST", "/v1/forms")
        .field("Content-Type", "application/x-www-form-urlencoded")
        .body(new byte[0]);
  }
}
