package dev.boundpermit.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.Response;
import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.decider.Report;
import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.PermitRequest;
import dev.boundpermit.fixtures.Polling;
import dev.boundpermit.fixtures.Reply;
import dev.boundpermit.issuer.Closing;
import dev.boundpermit.issuer.Delivery;
import dev.boundpermit.issuer.PermitClient;
import dev.boundpermit.verifier.CouldNotCheck;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Refused;
import dev.boundpermit.verifier.Repeat;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.http.Admission;
import dev.boundpermit.verifier.http.CheckResult;
import dev.boundpermit.verifier.http.GateListener;
import dev.boundpermit.verifier.http.IncomingRequest;
import dev.boundpermit.verifier.http.PermitGate;
import dev.boundpermit.verifier.store.ConsumeStoreException;
import dev.boundpermit.verifier.store.JdbcConsumeStore;
import java.io.InputStream;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A close, from the client through the recipient to the decider's budget. */
@Tag("once")
class ClosingTest {
  private static final URI CLOSE = PermitClient.closeUrl(URI.create("https://payments.example/"));
  private static final Response PAID = Response.json(201, "{}");

  private volatile Duration ahead = Duration.ZERO;
  private final InstantSource time = () -> Instant.now().plus(ahead);
  private final Clock clock = time.withZone(ZoneOffset.UTC);
  private final Agent agent = new Agent();
  private final PermitClient client =
      PermitClient.of(agent.signer.withClock(clock), agent.confirmations);

  @TempDir Path folder;
  private JdbcConsumeStore store;
  private PermitVerifier verifier;

  @BeforeEach
  void open() {
    store =
        JdbcConsumeStore.builder()
            .clock(Clock.offset(Clock.systemUTC(), Duration.ofMinutes(-2)))
            .sqlite(folder.resolve("permits.db"));
    verifier = agent.verifier(store).clock(clock).storeDeadline(Duration.ofMinutes(1)).build();
  }

  @AfterEach
  void closeAll() {
    verifier.close();
    store.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"in time", "after a report of doubt", "after the hour"})
  void theDeciderReleasesTheMoneyOfAPermitThatWasClosedUnused(String when) throws Exception {
    String policies =
        """
        policies:
          - {action_type: pay, tier: 1, dry_run: false, no_undo: it is a test, cost_param: amount_eur,
             caps: {eur_month: 100}, bounds: {required: [amount_eur]},
             bound_permit_action_type: pay, present_bound: "%s", confirmed_by: [%s]}
        """
            .formatted(Agent.AUDIENCE, agent.recipientKey.verificationKey().toJwk());
    // The test must not cross the end of a month.
    Instant noon =
        Instant.now()
            .plus(Duration.ofDays(1))
            .truncatedTo(ChronoUnit.DAYS)
            .plus(Duration.ofHours(12));
    ahead = Duration.between(Instant.now(), noon);
    try (Decider decider =
        Decider.builder()
            .policies(PolicySet.parse(policies))
            .issuer(Agent.ISSUER)
            .key(agent.issuerKey)
            .clock(clock)
            .sqlite(folder.resolve("decider.db"))) {
      Caller caller = Caller.named("agent-7");
      Decision decision =
          decider.decide(
              caller,
              ActionRequest.builder("pay")
                  .params(Map.of("amount_eur", "40.00"))
                  .audience(Agent.AUDIENCE)
                  .presenterThumbprint(agent.key.verificationKey().thumbprint())
                  .build());
      ahead = ahead.plus(Duration.ofMinutes(when.equals("after the hour") ? 90 : 5));
      decider.settleOverdue();
      if (when.equals("after a report of doubt")) {
        decider.report(caller, Report.of(decision.id(), Report.Outcome.TIMEOUT));
      }
      assertThat(spent(decider)).isEqualByComparingTo("40");

      Closing closing = close(decision.permit().orElseThrow());
      assertThat(closing.outcome()).isEqualTo(Closing.Outcome.NOTHING_HAPPENED);
      decider.report(
          caller,
          Report.of(decision.id(), Report.Outcome.FAILURE)
              .withNoEffect()
              .withConfirmation(closing.confirmation().orElseThrow().token()));
      assertThat(spent(decider)).isEqualByComparingTo("0");
    }
  }

  @Test
  void aCloseFollowsARequestFromUnfinishedToItsResult() throws Exception {
    PermitRequest paid = agent.order();
    PermitRequest timedOut = agent.order();
    Verified running = (Verified) verifier.verify(paid.request());
    ((Verified) verifier.verify(timedOut.request())).effectUnknown(PAID);
    ahead = Duration.ofHours(1);

    assertThat(close(paid.permit.token()).outcome()).isEqualTo(Closing.Outcome.UNFINISHED);
    running.effected("t-1", PAID);
    assertThat(close(paid.permit.token())).hasToString("EFFECTED: effected as \"t-1\"");
    assertThat(close(timedOut.permit.token())).hasToString("UNKNOWN: effect-unknown");
  }

  @Test
  void onlyTheConfirmationOfThisPermitCounts() throws Exception {
    String permit = agent.order().permit.token();
    Response ofAnother = ((Repeat) verifier.verify(agent.order().closing().request())).response();
    assertThat(client.close(CLOSE, permit, fields -> ofAnother))
        .asString()
        .startsWith("UNKNOWN: the confirmation is not valid: permit-mismatch");

    // A recipient that knows nothing of closes signs a refusal at step 9.
    PermitRequest offRoute = agent.order().to("POST", "/other");
    Response refusal = ((Refused) verifier.verify(offRoute.request())).response();
    assertThat(client.close(CLOSE, offRoute.permit.token(), fields -> refusal))
        .asString()
        .startsWith("UNKNOWN: refused at step 9");
  }

  @ParameterizedTest
  @CsvSource({"200,UNKNOWN", "404,UNKNOWN", "409,UNKNOWN", "429,UNANSWERED", "503,UNANSWERED"})
  void anUnsignedAnswerSettlesNothing(int status, Closing.Outcome outcome) throws Exception {
    Response answer = Response.json(status, "{\"outcome\":\"nothing-done\"}");
    assertThat(client.close(CLOSE, agent.order().permit.token(), fields -> answer).outcome())
        .isEqualTo(outcome);
  }

  @Test
  void aCloseGoesToNoUrlAtWhichItCouldBeTheAction() {
    assertThat(PermitClient.closeUrl(URI.create("http://h:1/shop")))
        .hasToString("http://h:1/shop/.well-known/aadp-close");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> PermitClient.closeUrl(URI.create("http://h/?a=")));
    assertThatIllegalArgumentException()
        .isThrownBy(
            () ->
                client.close(
                    URI.create("http://h/v1/transfers"),
                    agent.order().permit.token(),
                    fields -> PAID));
  }

  @Test
  void theTimeLimitEndsTheWaitForASilentServer() throws Exception {
    try (ServerSocket silent = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
      URI base = URI.create("http://127.0.0.1:" + silent.getLocalPort());
      PermitClient limited = client.withTimeLimit(Duration.ofMillis(200));
      HttpClient http = HttpClient.newHttpClient();
      String permit = agent.order().permit.token();

      Delivery delivery = limited.send(http, HttpRequest.newBuilder(base).DELETE().build(), permit);
      assertThat(delivery.attempts()).isOne();
      assertThat(delivery).asString().containsPattern("within [0-9]{1,3} ms");
      assertThat(limited.close(http, PermitClient.closeUrl(base), permit).outcome())
          .isEqualTo(Closing.Outcome.UNANSWERED);
    }
  }

  @Test
  void aGateAnswersACloseOutsideItsProtectedPathsAndOnAnOpenRoute() {
    List<String> told = new ArrayList<>();
    GateListener listener =
        new GateListener() {
          @Override
          public void onCheck(IncomingRequest request, CheckResult result) {
            told.add(result.toString());
          }
        };
    PermitGate scoped = PermitGate.builder(verifier).protect("/v1").listener(listener).build();
    PermitGate open =
        PermitGate.builder(verifier).open("/.well-known/**").listener(listener).build();
    assertThat(admit(scoped, agent.order().closing().request()))
        .isInstanceOf(Admission.Answered.class);
    assertThat(admit(open, agent.order().closing().request()))
        .isInstanceOf(Admission.Answered.class);
    assertThat(admit(open, Request.builder("POST", "h", PermitRequest.CLOSE_PATH).build()))
        .as("with no permit it is no close")
        .isInstanceOf(Admission.Unchecked.class);
    assertThat(told).containsExactly("close nothing-done", "close nothing-done");
  }

  @Test
  void aReportOnlyGateMarksTheStoreBeforeItsFirstRequestAndKeepsItMarked() throws Exception {
    PermitGate gate = PermitGate.builder(verifier).reportOnly(true).build();
    assertThat(close(agent.order().permit.token())).asString().contains("cannot tell");
    assertThat(
            ((Admission.Answered) admit(gate, agent.order().closing().request()))
                .response()
                .status())
        .isEqualTo(403);

    store.markProtected();
    Polling.until(
        "it is marked again", () -> store.unprotectedUntil().orElseThrow().equals(Instant.MAX));
  }

  @Test
  void aReportOnlyGateDoesNotStartUnlessItCanMarkTheStore() {
    store.close();
    assertThatExceptionOfType(ConsumeStoreException.class)
        .isThrownBy(() -> PermitGate.builder(verifier).reportOnly(true).build());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theProxyAnswersACloseItselfInEitherMode(boolean reportOnly) throws Exception {
    try (LocalProxy proxy = new LocalProxy();
        ServerSocket service = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
      proxy.reportOnly = reportOnly;
      Reply reply =
          LocalProxy.AGENT
              .order()
              .closing()
              .to("POST", "/open" + PermitRequest.CLOSE_PATH)
              .send(proxy.start(service.getLocalPort()));
      assertThat(reply.status()).isEqualTo(403);
      assertThat(reply.body()).contains("cannot-tell");
    }
  }

  /** Closes a permit at a recipient that is written as the README shows. */
  private Closing close(String permit) throws InterruptedException {
    return client.close(
        CLOSE,
        permit,
        fields -> {
          Request.Builder request = Request.builder("POST", CLOSE.getAuthority(), CLOSE.getPath());
          fields.forEach(request::header);
          return verifier
              .verify(request.build())
              .fold(
                  verified -> {
                    throw new AssertionError("a close must never be acted on");
                  },
                  Repeat::response,
                  Refused::response,
                  CouldNotCheck::response);
        });
  }

  private static Admission admit(PermitGate gate, Request request) {
    return gate.admit(IncomingRequest.of(request, null), InputStream.nullInputStream());
  }

  private static BigDecimal spent(Decider decider) {
    return decider.budgets().all().budgets().get(0).consumed();
  }
}
