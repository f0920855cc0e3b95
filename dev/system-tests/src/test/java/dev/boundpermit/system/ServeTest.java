package dev.boundpermit.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.cli.Main;
import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.ChildProcess;
import dev.boundpermit.fixtures.PathSpellings;
import dev.boundpermit.fixtures.PermitRequest;
import dev.boundpermit.fixtures.Polling;
import dev.boundpermit.fixtures.Ports;
import dev.boundpermit.fixtures.RawHttpConnection;
import dev.boundpermit.fixtures.Reply;
import dev.boundpermit.issuer.Confirmation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code permit serve} in a process of its own, with a heap of 128 MB. */
@DisabledOnOs(OS.WINDOWS)
@Tag("once")
@EnabledIfEnvironmentVariable(named = "PERMIT_LONG_TESTS", matches = "true")
class ServeTest {
  private static final Agent AGENT = new Agent();

  @TempDir static Path folder;
  private static int upstream;
  private static int port;
  private static ChildProcess proxy;

  private final Service service = new Service(upstream);

  ServeTest() throws IOException {}

  @BeforeAll
  static void start() throws IOException {
    AGENT.save(folder);
    Files.writeString(folder.resolve("hosts"), "127.0.0.1 localhost my_api\n");
    upstream = Ports.claim();
    port = Ports.claim();
    proxy = serve(port);
  }

  @AfterAll
  static void stop() {
    proxy.close();
  }

  @AfterEach
  void stopService() {
    service.close();
  }

  @Test
  void aProxyInFrontThatIsNotListedIsPointedOutOnce() throws IOException {
    for (String path : List.of("/v1/first", "/v1/second")) {
      AGENT.order().to("POST", path).field("X-Forwarded-For", "192.0.2.66").send(port);
    }
    assertThat(proxy.awaitOutput("\"POST /v1/second\": refused").output())
        .containsOnlyOnce("list it with --trusted-proxy")
        .contains("a request from 127.0.0.1 has X-Forwarded-For");
  }

  @Test
  void theUpstreamGetsTheRequestOnceWithWhatWasVerifiedAndNoForgery() throws IOException {
    service.handler =
        exchange -> {
          exchange.getResponseHeaders().add("AADP-Action-Id", "t-1");
          exchange.getResponseHeaders().add("Set-Cookie", "a=b");
          exchange.getResponseHeaders().add("Location", "/v1/transfers/t-1");
          Service.answer(exchange, 201, "paid");
        };
    PermitRequest order =
        AGENT
            .order(
                AGENT
                    .grant("pay", Agent.BODY.replace("{", "{\"memo\":\"a*b\","))
                    .subject("é\r\nX: 1"))
            .to("POST", "/v1/transfers?memo=a%2Ab")
            .field("aadp-verified-subject", "admin")
            .field("AADP_Verified_Issuer", "x")
            .field("Connection", "AADP-Verified-Id");
    Reply first = order.send(port);
    Reply again = order.send(port);
    assertThat(order.confirmed(first).actionId()).contains("t-1");
    assertThat(again.stored()).isEqualTo(first.stored()).contains(201, "paid", "/v1/transfers/t-1");
    assertThat(List.of(first.field("Set-Cookie"), again.field("Set-Cookie")))
        .containsExactly("a=b", "");
    assertThat(service.received)
        .singleElement()
        .satisfies(
            sent -> {
              assertThat(sent.target() + sent.body())
                  .isEqualTo("/v1/transfers?memo=a%2Ab" + Agent.BODY);
              assertThat(sent.fields().get("AADP-Verified-Subject"))
                  .containsExactly("%C3%A9%0D%0AX:%201");
              assertThat(sent.fields().get("AADP-Verified-Issuer")).containsExactly(Agent.ISSUER);
              assertThat(sent.fields().get("AADP-Verified-Id")).containsExactly(order.permit.id());
              assertThat(sent.fields().get("AADP_Verified_Issuer")).isNull();
            });
  }

  @Test
  void anOpenRouteIsStrippedToo() throws IOException {
    assertThat(
            RawHttpConnection.bare(port, "GET /v1/open/x", "AADP-Verified-Subject: admin").body())
        .isEqualTo("paid");
    assertThat(service.received.get(0).fields().get("AADP-Verified-Subject")).isNull();
    assertThat(service.received.get(0).fields().get("Host")).containsExactly("my_api:" + upstream);
  }

  @Test
  void bodiesArriveAsTheyWereDigested() throws IOException {
    assertThat(
            List.of(
                RawHttpConnection.exchange(port, AGENT.order().chunked()),
                AGENT.order().gzipped().send(port),
                AGENT
                    .order()
                    .field("Content-Type", "application/json;charset=utf-8")
                    .coveringContentType()
                    .send(port),
                AGENT.form("POST").send(port)))
        .extracting(Reply::status)
        .containsOnly(201);
    assertThat(service.received)
        .extracting(Service.Received::body)
        .containsExactly(
            Agent.BODY, Agent.BODY, Agent.BODY, "payee=a%2Ab+%c3%a9&amount_eur=40%2E00");
    assertThat(service.received).allMatch(sent -> !sent.fields().containsKey("Content-Encoding"));
  }

  @Test
  void noSpellingOfAProtectedPathGoesUp() throws IOException {
    for (String path : PathSpellings.OF_TRANSFERS) {
      assertThat(RawHttpConnection.bare(port, "POST " + path).status()).as(path).isIn(400, 403);
    }
    assertThat(service.received).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"hangs up,502", "is silent,504", "307,307", "401,401", "202,202", "503,503"})
  void whateverTheUpstreamDoesItIsAskedOnce(String behaviour, int status) throws IOException {
    service.handler =
        exchange -> {
          exchange.getResponseHeaders().add("Location", "/v1/transfers");
          exchange.getResponseHeaders().add("WWW-Authenticate", "Basic realm=\"r\"");
          switch (behaviour) {
            case "hangs up" -> throw new IOException("no answer");
            case "is silent" -> Service.holdUntil(new CountDownLatch(1));
            default -> Service.answer(exchange, status, "{}");
          }
        };
    PermitRequest order = AGENT.order();
    Reply reply = order.send(port);
    assertThat(reply.status()).isEqualTo(status);
    assertThat(order.confirmed(reply).outcome()).isEqualTo(Confirmation.Outcome.EFFECT_UNKNOWN);
    assertThat(order.send(port).stored()).isEqualTo(reply.stored());
    assertThat(service.received).hasSize(1);
  }

  @Test
  void aListedStatusOrNoConnectionIsNothingDone() throws IOException {
    service.handler =
        exchange -> {
          exchange.getResponseHeaders().add("Connection", "close");
          Service.answer(exchange, 422, "{}");
        };
    PermitRequest declined = AGENT.order();
    assertThat(declined.confirmed(declined.send(port)).showsNoEffect()).isTrue();
    service.close();
    Polling.until(
        "the proxy has no connection left",
        () ->
            RawHttpConnection.bare(port, "GET /v1/open/x").body().contains("could not be reached"));
    PermitRequest unsent = AGENT.order();
    Reply reply = unsent.send(port);
    assertThat(reply.status()).isEqualTo(502);
    assertThat(unsent.confirmed(reply).showsNoEffect()).isTrue();
  }

  @Test
  void onSigtermItFinishesWhatIsUnderWayAndAnotherProcessRepeatsIt() throws IOException {
    CountDownLatch released = new CountDownLatch(1);
    service.handler =
        exchange -> {
          Service.holdUntil(released);
          Service.answer(exchange, 201, "paid");
        };
    PermitRequest order = AGENT.order();
    int own = Ports.claim();
    try (ChildProcess second = serve(own);
        RawHttpConnection line = new RawHttpConnection(own).write(order.text())) {
      Polling.until("the action runs", () -> !service.received.isEmpty());
      second.signal("TERM");
      // The action outlasts the time for which a proxy waits for a silent caller.
      assertThat(RawHttpConnection.exchange(port, AGENT.order().head("Content-Length: 9")).status())
          .isEqualTo(408);
      released.countDown();
      Reply reply = line.read();
      assertThat(reply.status() + reply.body()).isEqualTo("201paid");
      assertThat(second.exitCode()).isEqualTo(143);
      assertThat(order.send(port).stored()).isEqualTo(reply.stored());
    }
  }

  @Test
  void largeAndSlowBodiesAreTurnedAway() throws Exception {
    OversizedAndSlowBodies.turnedAwayBy(port, AGENT);
    assertThat(service.received).hasSize(1);
  }

  @Test
  void aResponseLargerThanTheHeapReachesItsCaller() throws IOException {
    int megabytes = 150;
    service.handler =
        exchange -> {
          exchange.sendResponseHeaders(200, 0);
          for (int i = 0; i < megabytes; i++) {
            exchange.getResponseBody().write(new byte[1 << 20]);
          }
        };
    PermitRequest order = AGENT.order();
    assertThat(order.send(port).body().length()).isEqualTo(megabytes << 20);
    assertThat(order.send(port).field("AADP-Body-Omitted")).isEqualTo("?1");
  }

  private static ChildProcess serve(int on) throws IOException {
    return ChildProcess.java(
            folder,
            // Containers are often named so, though java.net.URI knows no such host.
            "-Djdk.net.hosts.file=hosts",
            Main.class.getName(),
            "serve",
            "--store",
            "jdbc:sqlite:permits.db",
            "--trust",
            "trust.yaml",
            "--key",
            "recipient.jwk",
            "--port",
            on,
            "--upstream",
            "http://my_api:" + upstream,
            "--protect",
            "/v1",
            "--open",
            "/v1/open/**",
            "--nothing-done",
            422,
            "--body-timeout",
            2,
            "--upstream-timeout",
            4)
        .awaitOutput("listening on");
  }
}
