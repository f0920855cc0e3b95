package dev.boundpermit.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.PermitRequest;
import dev.boundpermit.fixtures.RawHttpConnection;
import dev.boundpermit.fixtures.Reply;
import dev.boundpermit.issuer.Delivery;
import dev.boundpermit.issuer.PermitClient;
import dev.boundpermit.servlet.PermitFilter;
import dev.boundpermit.verifier.Reservations;
import dev.boundpermit.verifier.trust.Trust;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Requests as they really arrive. */
class FilterRequestsTest extends Application {
  private static final Filter READS_A_FORM =
      (request, response, chain) -> {
        var unused = request.getParameter("csrf");
        chain.doFilter(request, response);
      };

  private static void parameters(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    response.setCharacterEncoding("UTF-8");
    response
        .getWriter()
        .print(
            new TreeMap<>(request.getParameterMap())
                .entrySet().stream()
                    .map(entry -> entry.getKey() + Arrays.toString(entry.getValue()))
                    .collect(Collectors.joining()));
  }

  @ParameterizedTest
  @EnumSource
  void chunkedGzipAndEscapedRequestsVerifyAndCanBeRead(Container container) throws Exception {
    start(container);
    assertThat(
            List.of(
                RawHttpConnection.exchange(port, agent.order().chunked()),
                agent.order().gzipped().send(port),
                RawHttpConnection.exchange(port, agent.order().gzipped().chunked()),
                agent
                    .order(
                        agent.grant("account", Agent.BODY.replace("{", "{\"account\":\"a b+\",")))
                    .to("POST", "/v1/accounts/a%20b+/transfers")
                    .send(port)))
        .allSatisfy(reply -> assertThat(reply.status() + reply.body()).isEqualTo(201 + Agent.BODY));
    PermitRequest empty = agent.order(agent.grant("pay", "{}")).body(new byte[0]);
    assertThat(RawHttpConnection.exchange(port, empty.chunked()).status()).isEqualTo(201);
  }

  @ParameterizedTest
  @EnumSource
  void aFormIsVerifiedByItsBytesAndReadAsItWasDigested(Container container) throws Exception {
    handler = FilterRequestsTest::parameters;
    start(container);
    for (PermitRequest order :
        List.of(agent.form("POST"), agent.form("PUT"), agent.form("POST").gzipped())) {
      assertThat(twice(order).body()).isEqualTo("amount_eur[40.00]payee[a*b é]");
    }
  }

  @ParameterizedTest
  @EnumSource
  void aDrainedBodyIsNamedAndBurnsNothing(Container container) throws Exception {
    earlier = READS_A_FORM;
    start(container);
    PermitRequest order = agent.form("POST");
    Reply reply = order.send(port);
    assertThat(reply.status()).isEqualTo(500);
    assertThat(reply.body()).contains("An earlier filter has read the body", "bodyKeeper");
    // With no length given, Jetty shows no difference between a drained body and an empty one.
    assertThat(logOf(() -> RawHttpConnection.exchange(port, order.chunked())))
        .contains("earlier filter", "bodyKeeper");
    assertThat(calls).hasValue(0);
    assertThat(Reservations.in(store).find(Agent.ISSUER, order.permit.id())).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void theBodyKeeperOutlastsAFilterThatReadsEverything(Container container) throws Exception {
    keepBody = true;
    earlier =
        (request, response, chain) -> {
          request.getInputStream().readAllBytes();
          READS_A_FORM.doFilter(request, response, chain);
        };
    handler = FilterRequestsTest::parameters;
    start(container);
    assertThat(twice(agent.form("POST")).body()).isEqualTo("amount_eur[40.00]payee[a*b é]");
  }

  @ParameterizedTest
  @EnumSource
  void http2WithNoHostFieldVerifies(Container container) throws Exception {
    handler = (request, response) -> response.getWriter().print(request.getProtocol());
    filter.open("GET /hello");
    start(container);
    HttpClient client = HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();
    String origin = "http://127.0.0.1:" + port;
    client.send(
        HttpRequest.newBuilder(URI.create(origin + "/hello")).build(),
        HttpResponse.BodyHandlers.discarding());
    Delivery delivery =
        PermitClient.of(agent.signer, agent.confirmations)
            .send(
                client,
                HttpRequest.newBuilder(URI.create(origin + "/v1/transfers"))
                    .POST(HttpRequest.BodyPublishers.ofString(Agent.BODY))
                    .build(),
                agent.order().permit.token());
    assertThat(delivery.outcome()).as("%s", delivery).isEqualTo(Delivery.Outcome.EFFECTED);
    assertThat(delivery.response().orElseThrow().body()).asString(UTF_8).isEqualTo("HTTP/2.0");
  }

  @ParameterizedTest
  @EnumSource
  void aRespelledContentTypeVerifiesOrIsNamed(Container container) throws Exception {
    start(container);
    String spelling = "Application/JSON; Charset=utf-8";
    assertThat(agent.order().field("Content-Type", spelling).send(port).status()).isEqualTo(201);
    assertThat(
            logOf(
                () ->
                    agent.order().field("Content-Type", spelling).coveringContentType().send(port)))
        .contains(container == Container.TOMCAT ? "status 201" : "set headerCacheCaseSensitive");
  }

  /** Returns the status of an exchange, with what was logged during it. */
  private static String logOf(Callable<Reply> exchange) throws Exception {
    PrintStream err = System.err;
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    System.setErr(new PrintStream(log, true, UTF_8));
    try {
      return "status " + exchange.call().status() + '\n' + log.toString(UTF_8);
    } finally {
      System.setErr(err);
    }
  }

  @ParameterizedTest
  @EnumSource
  void onlyTheConfiguredOriginCounts(Container container) throws Exception {
    start(container);
    PermitRequest elsewhere =
        agent
            .order()
            .signedFor("https://api.example")
            .field("X-Forwarded-Host", "api.example")
            .field("Forwarded", "host=api.example;proto=https");
    assertThat(elsewhere.send(port).body()).contains("request-signature-invalid");
    stop();
    filter =
        PermitFilter.builder(
                agent.verifier(store).trust(Trust.parseYaml(agent.trust("/pay"))).build())
            .publicOrigin(URI.create("https://api.example/pay/"));
    start(container);
    assertThat(agent.order().signedFor("https://api.example/pay").send(port).status())
        .isEqualTo(201);
    assertThat(agent.order().send(port).status()).isEqualTo(403);
  }

  @ParameterizedTest
  @EnumSource
  void aReportBlocksNothingAndUsesNothingUp(Container container) throws Exception {
    filter.reportOnly(true);
    handler =
        (request, response) -> {
          response.setHeader(
              "Verified", String.valueOf(PermitFilter.verified(request).isPresent()));
          response.setHeader("Payee", String.valueOf(request.getParameter("amount_eur")));
          echo(request, response);
        };
    start(container);
    PermitRequest order = agent.order();
    String large = " ".repeat(1_100_000);
    assertThat(
            List.of(
                order.send(port),
                order.send(port),
                agent.order().to("POST", "/v1/other").send(port)))
        .allSatisfy(
            reply ->
                assertThat(
                        List.of(
                            reply.body(),
                            reply.field("Verified"),
                            reply.field("AADP-Confirmation")))
                    .containsExactly(Agent.BODY, "false", ""));
    assertThat(RawHttpConnection.bare(port, "POST /v1/transfers").status()).isEqualTo(201);
    assertThat(agent.form("POST").send(port).field("Payee")).isEqualTo("40.00");
    handler =
        (request, response) ->
            response.getWriter().print(request.getInputStream().readAllBytes().length);
    assertThat(
            RawHttpConnection.exchange(port, agent.order().body(large.getBytes(UTF_8)).chunked())
                .body())
        .isEqualTo("1100000");
    assertThat(rulings)
        .containsExactly(
            "would-pass",
            "would-pass",
            "refused 9 action-mismatch",
            "refused 1 malformed",
            "would-pass",
            "unchecked too-large");
    assertThat(Reservations.in(store).find(Agent.ISSUER, order.permit.id())).isEmpty();
  }
}
