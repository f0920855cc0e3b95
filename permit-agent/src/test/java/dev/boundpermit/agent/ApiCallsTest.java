package dev.boundpermit.agent;

import static dev.boundpermit.agent.Outcome.Kind.DONE;
import static dev.boundpermit.agent.Outcome.Kind.NOT_DONE;
import static dev.boundpermit.agent.Outcome.Kind.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.core.Action;
import dev.boundpermit.core.Response;
import dev.boundpermit.verifier.Conclusion;
import dev.boundpermit.verifier.Verified;
import java.net.URI;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ApiCallsTest extends AgentFixture {
  @Test
  void aPaymentIsConfirmedAndReported() throws Exception {
    Outcome outcome = agent().send(payment(5, null));

    assertThat(outcome.kind()).as("%s", outcome).isEqualTo(DONE);
    assertThat(outcome.response().orElseThrow().status()).isEqualTo(201);
    assertThat(outcome.actionId()).contains("t-1");
    assertThat(ledger("exec_result", "confirmation"))
        .containsExactly(outcome.confirmation().orElseThrow());
  }

  @Test
  void lostAnswersOnBothLinksPayOnceWithOnePermit() throws Exception {
    losesAnswer = once("decide");
    api.answersToDrop.set(2);

    assertThat(agent().send(payment(5, null)).response().orElseThrow().status()).isEqualTo(201);
    assertThat(api.payments).hasValue(1);
    assertThat(ledger("exec_intent", "permit_id")).hasSize(1);
  }

  @Test
  void aRefusedPermitIsClosedAndItsMoneyReleased() throws Exception {
    Agent agent = agent();
    decider
        .approvals()
        .grant(agent.send(payment(550, "a")).approvalId().orElseThrow(), APPROVER, "");
    Outcome outcome = agent.send(payment(550, "a"));

    assertThat(outcome.kind()).isEqualTo(NOT_DONE);
    assertThat(outcome.message()).contains("issuer-out-of-scope", "new idempotency key");
    assertThat(outcome.confirmation()).isPresent();
    assertThat(spent()).isZero();
    assertThat(agent.send(payment(550, "a")).kind()).isEqualTo(NOT_DONE);
    assertThat(ledger("exec_intent", "permit_id")).hasSize(1);
  }

  @Test
  void anApiThatDeclinesReleasesTheMoney() throws Exception {
    api.action = verified -> verified.nothingDone(Response.json(402, "{}"));
    Outcome outcome = agent().send(payment(5, null));

    assertThat(outcome.kind()).isEqualTo(NOT_DONE);
    assertThat(outcome.response().orElseThrow().status()).isEqualTo(402);
    assertThat(spent()).isZero();
  }

  @Test
  void aPaymentWhoseAnswersWereLostIsFoundAfterItsPermitHasExpired() throws Exception {
    Agent agent = agent(impatient());
    api.answersToDrop.set(Integer.MAX_VALUE);
    assertThat(agent.send(payment(5, null)).kind()).isEqualTo(UNKNOWN);
    assertThat(agent.send(payment(5, null)).kind()).isEqualTo(UNKNOWN);
    until(() -> api.payments.get() == 1);

    clock.advance(Duration.ofMinutes(10));
    api.answersToDrop.set(0);
    until(() -> reports().equals(List.of("timeout", "success")));
    Outcome outcome = agent.send(payment(5, null));
    assertThat(outcome.kind()).as("%s", outcome).isEqualTo(DONE);
    assertThat(outcome.actionId()).contains("t-1");
    assertThat(api.payments).hasValue(1);
    assertThat(spent()).isEqualTo(5);
  }

  @Test
  void whileThePermitLivesItsResponseIsFoundToo() throws Exception {
    Agent impatient = agent(impatient());
    api.answersToDrop.set(Integer.MAX_VALUE);
    assertThat(impatient.send(payment(5, "a")).kind()).isEqualTo(UNKNOWN);
    until(() -> api.payments.get() == 1);
    impatient.close();
    clock.advance(Duration.ofSeconds(2));
    api.answersToDrop.set(0);

    Outcome outcome = agent().send(payment(5, "a"));
    assertThat(outcome.response().map(Response::status)).as("%s", outcome).contains(201);
  }

  @Test
  void aPaymentThatNeverArrivedIsClosedAndCanThenBeMadeAnew() throws Exception {
    Agent impatient = agent(impatient());
    api.dropsRequests = true;
    assertThat(impatient.send(payment(5, null)).kind()).isEqualTo(UNKNOWN);
    assertThat(spent()).isEqualTo(5);
    impatient.close();

    clock.advance(Duration.ofMinutes(10));
    api.dropsRequests = false;
    Agent agent = agent();
    until(() -> spent() == 0 && unfinished().isEmpty());
    assertThat(agent.send(payment(5, null)).actionId()).contains("t-1");
  }

  @Test
  void anEffectThatTheApiDoesNotKnowStaysSpentAndTakesNoSecondPermit() throws Exception {
    api.action = verified -> verified.effectUnknown(Response.json(500, "{}"));
    Agent agent = agent();
    for (int i = 0; i < 2; i++) {
      Outcome outcome = agent.send(payment(5, null));
      assertThat(outcome.kind()).isEqualTo(UNKNOWN);
      assertThat(outcome.response().orElseThrow().status()).isEqualTo(500);
    }
    assertThat(spent()).isEqualTo(5);
    assertThat(reports()).containsExactly("timeout");
  }

  @Test
  void aSuccessThatTheRecipientDidNotSignIsNotBelieved() throws Exception {
    Outcome outcome =
        agent(
                Agent.builder()
                    .decider(InProcessDecider.client(decider, CALLER))
                    .journalInMemory()
                    .key(key)
                    .clock(clock)
                    .recipient(
                        Recipient.of(PaymentsApi.AUDIENCE, api.url(), key.verificationKey())))
            .send(payment(5, null));

    assertThat(outcome.kind()).isEqualTo(UNKNOWN);
    assertThat(outcome.response()).isEmpty();
    assertThat(outcome.detail()).contains("the confirmation is not valid");
  }

  @Test
  void noCloseOutweighsASuccessFromANodeThatChecksNoPermit() throws Exception {
    api.checksPermits = false;
    Agent agent = agent();
    for (int i = 0; i < 2; i++) {
      Outcome outcome = agent.send(payment(5, null));
      assertThat(outcome.kind()).as("%s", outcome).isEqualTo(UNKNOWN);
      assertThat(outcome.detail()).contains("answered 200", "check permits");
    }
    assertThat(api.payments).hasValue(1);
    assertThat(spent()).isEqualTo(5);
  }

  @Test
  void moneyIsReleasedAfterALongStopEvenIfTheFirstReportFails() throws Exception {
    Agent stopped = agent(impatient());
    api.dropsRequests = true;
    assertThat(stopped.send(payment(5, null)).kind()).isEqualTo(UNKNOWN);
    stopped.close();
    api.dropsRequests = false;
    losesCall = "report"::equals;
    Agent closing = agent(impatient());
    clock.advance(Duration.ofMinutes(10));
    until(() -> unfinished().get(0).state().equals("not_done"));
    closing.close();

    clock.advance(Duration.ofHours(25));
    losesCall = once("report");
    var unusedRestarted = agent(impatient());
    until(() -> reports().contains("failure"));
  }

  @Test
  void whatARequesterWasToldIsNotDoneIsNotStartedAfterACrash() throws Exception {
    Agent crashing = agent(impatient());
    losesAnswer = call -> true;
    Outcome told =
        crashing.send(
            payment(5, null),
            requester(
                () -> true,
                outcome -> {
                  crashing.close();
                  return true;
                }));
    assertThat(told.message()).contains("nothing was done");
    losesAnswer = call -> false;

    clock.advance(Duration.ofSeconds(61));
    var unusedRestarted = agent();
    until(() -> !reports().isEmpty());
    assertThat(api.payments).hasValue(0);
    assertThat(spent()).isZero();
  }

  @Test
  void aCrashBetweenSendingAndReportingIsSettledAtTheNextStart() throws Exception {
    Agent crashing = agent(impatient());
    Function<Verified, Conclusion> pay = api.action;
    api.action =
        verified -> {
          losesCall = call -> true;
          crashing.close();
          return pay.apply(verified);
        };
    var unused = crashing.send(payment(5, "a"));
    until(() -> api.payments.get() == 1);
    assertThat(unfinished()).extracting(JournalFile.Call::state).containsExactly("running");

    losesCall = call -> false;
    Agent restarted = agent();
    until(() -> reports().equals(List.of("success")));
    assertThat(restarted.send(payment(5, "a")).response().orElseThrow().status()).isEqualTo(201);
    assertThat(api.payments).hasValue(1);
  }

  @ParameterizedTest
  @CsvSource({"0, 1, success", "10, 0, not_attempted"})
  void aCrashBeforeSendingGoesOnOnlyIfItIsRecent(int minutes, int payments, String report)
      throws Exception {
    Agent crashing = agent(impatient());
    losesAnswer =
        call -> {
          crashing.close();
          return true;
        };
    var unused = crashing.send(payment(5, "a"));
    losesAnswer = call -> false;
    clock.advance(Duration.ofMinutes(minutes));

    Agent restarted = agent();
    until(() -> reports().equals(List.of(report)));
    assertThat(api.payments).hasValue(payments);
    assertThat(spent()).isEqualTo(5 * payments);
    assertThat(restarted.send(payment(5, "a")).kind()).isEqualTo(payments == 1 ? DONE : NOT_DONE);
  }

  @Test
  void aRequesterWhoTimedOutBeforeThePermitCameCanSendTheCallAgain() throws Exception {
    Agent agent = agent();
    agent.send(payment(5, "a"), requester(() -> false, told -> false));
    assertThat(api.requests).hasValue(0);

    assertThat(agent.send(payment(5, "a")).kind()).isEqualTo(DONE);
    assertThat(spent()).isEqualTo(5);
  }

  @Test
  void withNoPermitARequestIsSentOnce() throws Exception {
    Agent agent = agent();
    assertThat(agent.send(payment("unpermitted/1", 4, null)).message())
        .contains("the policy mints none");
    assertThat(spent()).isZero();

    api.checksPermits = false;
    assertThat(agent.send(payment("unpermitted/1", 5, null)).kind()).isEqualTo(DONE);
    api.answersToDrop.set(1);
    assertThat(agent.send(payment("unpermitted/1", 6, null)).kind()).isEqualTo(UNKNOWN);
    assertThat(agent.send(payment("unpermitted/1", 6, null)).kind()).isEqualTo(UNKNOWN);
    assertThat(api.payments).hasValue(2);
  }

  @ParameterizedTest
  @ValueSource(ints = {404, 500})
  void aReadThatTheApiAnswersWithAnErrorHasFailedAndIsFinished(int status) throws Exception {
    api.action = verified -> verified.effectUnknown(Response.json(status, "{}"));
    String body = "{\"amount\":1}";
    HttpRequest request =
        HttpRequest.newBuilder(api.url().resolve("/pay"))
            .POST(HttpRequest.BodyPublishers.ofString(body))
            .build();

    Outcome outcome =
        agent().send(ApiCall.builder("pay/1", Action.parse(body), request).readOnly(true).build());

    assertThat(outcome.kind()).isEqualTo(Outcome.Kind.FAILED);
    assertThat(outcome.response().orElseThrow().status()).isEqualTo(status);
    assertThat(reports()).containsExactly("failure");
    assertThat(unfinished()).isEmpty();
  }

  @Test
  void aRequestToAnotherHostIsNotAskedFor() throws Exception {
    ApiCall elsewhere =
        ApiCall.builder(
                "pay/1",
                Action.parse("{}"),
                HttpRequest.newBuilder(URI.create(api.url() + "0/pay")).build())
            .build();

    assertThatThrownBy(() -> agent().send(elsewhere)).hasMessageContaining("no recipient");
  }
}
