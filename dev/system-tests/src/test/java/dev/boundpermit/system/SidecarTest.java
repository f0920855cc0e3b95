package dev.boundpermit.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.boundpermit.agent.DeciderClient;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.fixtures.ChildProcess;
import dev.boundpermit.fixtures.DecisionService;
import dev.boundpermit.fixtures.Polling;
import dev.boundpermit.fixtures.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The sidecar's command, between plain HTTP clients and a real decider and proxy. */
@Tag("once")
@EnabledIfEnvironmentVariable(named = "PERMIT_LONG_TESTS", matches = "true")
class SidecarTest {
  @TempDir static Path folder;
  private static final List<String> RECEIVED = new CopyOnWriteArrayList<>();
  private static final Semaphore SLOW_ANSWERS = new Semaphore(0);
  private static final ExecutorService THREADS = Executors.newCachedThreadPool();
  private static PaymentLoop loop;
  private static HttpServer service;
  private static ChildProcess sidecar;

  @BeforeAll
  static void start() throws IOException {
    service = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    service.setExecutor(THREADS);
    service.createContext("/", SidecarTest::serve);
    service.start();
    loop = new PaymentLoop(folder);
    sidecar = loop.sidecar(loop.deciderPort, loop.proxyPort, "--wait 1");
    for (ChildProcess process :
        List.of(loop.decider(), loop.proxy(service.getAddress().getPort()), sidecar)) {
      process.awaitOutput("listening");
    }
  }

  private static void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
      RECEIVED.add(
          exchange.getRequestURI()
              + " "
              + body
              + " "
              + new TreeMap<>(exchange.getRequestHeaders()));
      if (body.contains("slow")) {
        SLOW_ANSWERS.acquireUninterruptibly();
      }
      byte[] answer = ("{\"n\":" + RECEIVED.size() + "}").getBytes(UTF_8);
      exchange
          .getResponseHeaders()
          .add(
              "Location", "http://127.0.0.1:" + service.getAddress().getPort() + "/v1/transfers/1");
      exchange.getResponseHeaders().add("Permit-Outcome", "forged");
      exchange.sendResponseHeaders(
          body.contains("poor") ? 402 : body.contains("broken") ? 500 : 201, answer.length);
      exchange.getResponseBody().write(answer);
    }
  }

  @BeforeEach
  void forgetEarlierRequests() {
    RECEIVED.clear();
  }

  @AfterAll
  static void stop() {
    loop.close();
    service.stop(0);
    THREADS.shutdownNow();
  }

  private static HttpRequest.Builder transfer(String payee, int amount) {
    return PaymentLoop.transfer(loop.sidecarPort, payee, amount);
  }

  private static Map<String, Object> problem(HttpResponse<String> response, int status) {
    assertThat(response.statusCode()).as(response.body()).isEqualTo(status);
    assertThat(response.headers().firstValue("Content-Type")).contains("application/problem+json");
    return StrictJson.object(response.body(), JsonLimits.DEFAULT);
  }

  @Test
  void aPlainRequestIsPaidOnceForItsKey() throws Exception {
    HttpResponse<String> first =
        loop.send(
            transfer("webshop", 40)
                .header("Idempotency-Key", "\"a\"")
                .header("X-Tenant", "t1")
                .header("Permit-Rationale", "it is due"));
    HttpResponse<String> again = loop.send(transfer("webshop", 40).header("Idempotency-Key", "a"));

    assertThat(first.statusCode()).isEqualTo(201);
    assertThat(first.headers().allValues("Permit-Outcome")).containsExactly("done");
    assertThat(first.headers().firstValue("Location"))
        .contains("http://127.0.0.1:" + loop.sidecarPort + "/v1/transfers/1");
    assertThat(first.headers().allValues("AADP-Confirmation")).hasSize(1);
    assertThat(first.headers().firstValue("Idempotent-Replayed")).isEmpty();
    assertThat(again.body()).isEqualTo(first.body());
    assertThat(again.headers().firstValue("Idempotent-Replayed")).contains("true");
    assertThat(RECEIVED)
        .singleElement()
        .asString()
        .contains("X-tenant=[t1]")
        .doesNotContain("it is due", DecisionService.AGENT);
    assertThat(problem(loop.send(transfer("webshop", 41).header("Idempotency-Key", "a")), 422))
        .containsEntry("reason", "key_reused");
    assertThat(folder.resolve("agent.jwk.journal.db")).exists();
  }

  @Test
  void aSidecarWithANewJournalSaysSoAndDoesNotPayAKeyAgain() throws Exception {
    assertThat(loop.send(transfer("moved", 40).header("Idempotency-Key", "m")).statusCode())
        .isEqualTo(201);
    int port = Ports.claim();
    try (ChildProcess second =
        loop.permit(secondSidecar(port, "second.db")).awaitOutput("listening")) {
      HttpResponse<String> again =
          loop.send(PaymentLoop.transfer(port, "moved", 40).header("Idempotency-Key", "m"));

      assertThat(second.output()).contains("starting a new journal");
      assertThat(PaymentLoop.outcome(again)).isEqualTo("done");
      assertThat(again.headers().firstValue("Idempotent-Replayed")).contains("true");
      assertThat(RECEIVED).hasSize(1);
    }
  }

  @Test
  void aWrongBearerKeyIsNamedAtTheStartAndInEachAnswer() throws Exception {
    int port = Ports.claim();
    try (ChildProcess wrong = loop.permit(secondSidecar(port, "wrong.db"), "not-the-agents-key")) {
      var unused = wrong.awaitOutput("listening").awaitOutput("PERMIT_DECIDE_KEY");

      assertThat(loop.send(PaymentLoop.transfer(port, "webshop", 1)).body())
          .contains("decider_key_refused", "PERMIT_DECIDE_KEY")
          .doesNotContain("again later");
    }
  }

  private static String secondSidecar(int port, String journal) {
    return "agent --key agent.jwk --types types.yaml --recipient-key recipient.pub.jwk --port %d --state %s --decider http://127.0.0.1:%d --upstream http://127.0.0.1:%d"
        .formatted(port, journal, loop.deciderPort, loop.proxyPort);
  }

  @Test
  void aBearerKeyMayEndWithTheNewlineOfItsFile() throws Exception {
    URI decider = URI.create("http://127.0.0.1:" + loop.deciderPort);

    assertThat(DeciderClient.http(decider, DecisionService.AGENT + "\r\n").policies().all())
        .hasSize(2);
  }

  @Test
  void aBodyThatIsNotJsonIsExplainedInASentence() throws IOException {
    assertThat(exchange(raw("POST /v1/transfers", "Host: localhost", "{")))
        .contains("The request is not valid, and was not sent (the body: ");
  }

  @Test
  void aReadIsSentEachTime() throws Exception {
    for (int i = 1; i <= 2; i++) {
      assertThat(
              loop.send(
                      HttpRequest.newBuilder(
                          URI.create(
                              "http://localhost:"
                                  + loop.sidecarPort
                                  + "/v1/accounts/a%20b?currency=EUR")))
                  .body())
          .isEqualTo("{\"n\":" + i + "}");
    }
    assertThat(RECEIVED).allMatch(request -> request.startsWith("/v1/accounts/a%20b?currency=EUR"));
  }

  @Test
  void aDenialIs403() throws Exception {
    assertThat(problem(loop.send(transfer("webshop", 9001)), 403))
        .containsEntry("reason", "bounds")
        .containsEntry("outcome", "denied");
    assertThat(RECEIVED).isEmpty();
  }

  @Test
  void aWaitIs409AndTheSameRequestGoesOn() throws Exception {
    HttpResponse<String> waiting = loop.send(transfer("large", 3000));
    Map<String, Object> problem = problem(waiting, 409);
    assertThat(problem).containsEntry("reason", "approval_required");
    assertThat(waiting.headers().firstValue("Retry-After")).isPresent();
    assertThat(RECEIVED).isEmpty();

    var unused = loop.admin("approvals/" + problem.get("approval_id") + "/grant", "{}");
    assertThat(loop.send(transfer("large", 3000)).statusCode()).isEqualTo(201);
  }

  @Test
  void whatTheRecipientRefusesOrDeclinesCostsNothing() throws Exception {
    long before = loop.spent();
    var unused =
        loop.admin(
            "approvals/"
                + problem(loop.send(transfer("huge", 6000)), 409).get("approval_id")
                + "/approve",
            "{}");
    HttpResponse<String> refused = loop.send(transfer("huge", 6000));
    HttpResponse<String> declined = loop.send(transfer("poor", 10));

    assertThat(problem(refused, 403)).containsEntry("reason", "issuer-out-of-scope");
    assertThat(refused.body()).contains("the API refused the permit", "was not carried out");
    assertThat(declined.headers().firstValue("Permit-Detail").orElseThrow())
        .contains("did nothing");
    assertThat(declined.statusCode()).isEqualTo(402);
    assertThat(List.of(refused, declined))
        .extracting(PaymentLoop::outcome)
        .containsOnly("not_done");
    assertThat(loop.spent()).isEqualTo(before);
  }

  @Test
  void doubtIsSaidAndAnOperatorCanEndIt() throws Exception {
    HttpResponse<String> broken = loop.send(transfer("broken", 10));
    String id = broken.headers().firstValue("Permit-Call-Id").orElseThrow();
    assertThat(broken.statusCode()).isEqualTo(500);
    assertThat(PaymentLoop.outcome(loop.send(transfer("broken", 10)))).isEqualTo("unknown");
    assertThat(RECEIVED).hasSize(1);

    assertThat(loop.permit("calls list --state agent.jwk.journal.db").result())
        .containsPattern(id + " +unknown .*broken");
    Polling.until(
        "the call is forgotten",
        () -> loop.permit("calls forget --state agent.jwk.journal.db " + id).exitCode() == 0);
    String next =
        loop.send(transfer("broken", 10)).headers().firstValue("Permit-Call-Id").orElseThrow();
    assertThat(RECEIVED).hasSize(2);

    Polling.until(
        "the call is settled",
        () ->
            loop.permit("calls settle --done --state agent.jwk.journal.db " + next).exitCode()
                == 0);
    assertThat(PaymentLoop.outcome(loop.send(transfer("broken", 10)))).isEqualTo("done");
    assertThat(RECEIVED).hasSize(2);
  }

  @Test
  void theAnswerToAClientThatHungUpGoesToItsRetry() throws Exception {
    try (Socket client = new Socket(InetAddress.getLoopbackAddress(), loop.sidecarPort)) {
      client
          .getOutputStream()
          .write(
              raw("POST /v1/transfers", "Host: localhost", "{\"payee\":\"slow\",\"amount_eur\":7}")
                  .getBytes(UTF_8));
      Polling.until("the service has the request", () -> !RECEIVED.isEmpty());
    }
    long answered = sidecar.output().lines().count();
    SLOW_ANSWERS.release(2);
    Polling.until("the sidecar has logged it", () -> sidecar.output().lines().count() > answered);

    assertThat(loop.send(transfer("slow", 7)).body()).isEqualTo("{\"n\":1}");
    assertThat(loop.send(transfer("slow", 7)).body()).isEqualTo("{\"n\":2}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          POST /v1/transfers      | Host: evil.example                            | 403 | foreign_host
          POST /v1/transfers      | Host: localhost.evil.example:80               | 403 | foreign_host
          POST /v1/transfers      | Host: localhost;Origin: null                  | 403 | browser
          POST /v1/transfers      | Host: localhost;Sec-Fetch-Site: same-origin   | 403 | browser
          POST /v1/transfer       | Host: localhost                               | 404 | no action type
          POST /.well-known/aadp-close | Host: localhost                          | 400 | never an action
          POST /v1/x/../transfers | Host: localhost                               | 400 | dot segment
          POST /v1/transfers?x=1  | Host: localhost                               | 400 | query
          POST /v1/transfers      | Host: localhost;Idempotency-Key:              | 400 | 1 to 255
          POST /v1/transfers      | Host: localhost;Idempotency-Key: a;Idempotency-Key: b | 400 | more than once
          POST /v1/transfers      | Host: localhost;X-Idempotency-Key: a          | 400 | spelled Idempotency-Key
          POST /v1/transfers      | Host: localhost;Sec-Fetch-Mode: cors          | 201 | n
          """)
  void onlyALocalProgramsPlainRequestIsTaken(String line, String fields, int status, String text)
      throws IOException {
    String answer =
        exchange(raw(line, fields.replace(";", "\r\n"), "{\"payee\":\"p\",\"amount_eur\":1}"));

    assertThat(answer).startsWith("HTTP/1.1 " + status).contains(text);
    assertThat(RECEIVED).hasSize(status == 201 ? 1 : 0);
  }

  @Test
  void aBodyPastTheLimitIsRefusedUnread() throws IOException {
    assertThat(
            exchange(
                "POST /v1/transfers HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: 2000000\r\n\r\n"))
        .startsWith("HTTP/1.1 413");
  }

  @Test
  void itListensOnLoopbackAlone() throws IOException {
    ChildProcess open =
        loop.sidecar(loop.deciderPort, loop.proxyPort, "--host 0.0.0.0 --state other.db");

    assertThat(open.exitCode()).isEqualTo(2);
    assertThat(open.output()).contains("loopback only");
  }

  @Test
  @EnabledIfEnvironmentVariable(named = "ONEDOOR_PYTHON", matches = ".+")
  void thePythonExampleWaitsForItsApprovalAndPaysOnce() throws Exception {
    Callable<ChildProcess> pay =
        () ->
            ChildProcess.start(
                folder,
                System.getenv("ONEDOOR_PYTHON"),
                Path.of("../../examples/python-agent/pay.py").toAbsolutePath(),
                "http://127.0.0.1:" + loop.sidecarPort,
                List.of("invoice-9", "python", "2500.00"));
    ChildProcess first = pay.call().awaitOutput("waiting for a person");
    var unused =
        loop.admin(
            "approvals/"
                + first.output().replaceFirst("(?s).*?approval ([0-9]+).*", "$1")
                + "/grant",
            "{}");

    assertThat(List.of(first.result(), pay.call().result()))
        .allMatch(output -> output.contains("paid: {\"n\":1}"));
  }

  private static String raw(String line, String fields, String body) {
    return line
        + " HTTP/1.1\r\n"
        + fields
        + "\r\nConnection: close\r\nContent-Type: application/json\r\nContent-Length: "
        + body.length()
        + "\r\n\r\n"
        + body;
  }

  private static String exchange(String request) throws IOException {
    try (Socket client = new Socket(InetAddress.getLoopbackAddress(), loop.sidecarPort)) {
      client.setSoTimeout(60_000);
      client.getOutputStream().write(request.getBytes(UTF_8));
      return new String(client.getInputStream().readAllBytes(), UTF_8);
    }
  }
}
