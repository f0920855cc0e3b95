package dev.boundpermit.agent;

import static dev.boundpermit.agent.Outcome.Kind.DENIED;
import static dev.boundpermit.agent.Outcome.Kind.DONE;
import static dev.boundpermit.agent.Outcome.Kind.FAILED;
import static dev.boundpermit.agent.Outcome.Kind.NOT_DONE;
import static dev.boundpermit.agent.Outcome.Kind.UNAVAILABLE;
import static dev.boundpermit.agent.Outcome.Kind.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.boundpermit.agent.internal.decider.DeciderFault;
import dev.boundpermit.agent.internal.decider.OutcomeReport;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ToolCallsTest extends AgentFixture {
  @Test
  void aPermittedCallRunsAndIsReportedBeforeItIsAnswered() throws Exception {
    AtomicLong pendingAtDelivery = new AtomicLong(-1);
    Outcome outcome =
        agent()
            .run(
                call(5).rationale("an invoice").build(),
                tool,
                requester(
                    () -> true,
                    told -> pendingAtDelivery.compareAndSet(-1, decider.pendingIntents())));

    assertThat(outcome.kind()).isEqualTo(DONE);
    assertThat(outcome.result()).contains("run 1");
    assertThat(pendingAtDelivery).hasValue(0);
    assertThat(reports()).containsExactly("success");
    assertThat(ledger("exec_intent", "rationale")).containsExactly("an invoice");
    assertThat(ledger("exec_result", "payload_json")).containsOnlyNulls();
  }

  @ParameterizedTest
  @CsvSource({
    "tool, 5000, bounds, amount",
    "undeclared, 5, default_deny, Nothing was done",
    "observed, 5, observe, use tier 1 with no_undo",
    "rehearsed, 5, dry_run, set dry_run: false",
    "pay, 5, present_bound, Nothing was done"
  })
  void nothingButAPermitRuns(String type, int amount, String reason, String advice) {
    Outcome outcome =
        agent().run(ToolCall.builder(type).params(Map.of("amount", amount)).build(), tool);

    assertThat(outcome.kind()).isEqualTo(DENIED);
    assertThat(outcome.reason()).isEqualTo(reason);
    assertThat(outcome.message()).contains(advice);
    assertThat(runs).hasValue(0);
  }

  @Test
  void withTheDeciderDownNothingRunsAndNothingIsLeft() {
    losesCall = call -> true;
    Outcome outcome = agent(impatient()).run(call(5).idempotencyKey("k").build(), tool);

    assertThat(outcome.kind()).isEqualTo(UNAVAILABLE);
    assertThat(outcome.retryAfter()).isPresent();
    assertThat(runs).hasValue(0);
    assertThat(unfinished()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"decide", "report"})
  void aLostAnswerIsAskedForAgainAndSpendsOnce(String lost) throws Exception {
    losesAnswer = once(lost);

    assertThat(agent().run(call(5).build(), tool).kind()).isEqualTo(DONE);
    assertThat(runs).hasValue(1);
    assertThat(spent()).isEqualTo(5);
    assertThat(reports()).containsExactly("success");
    assertThat(unfinished()).isEmpty();
  }

  @Test
  void aRetryGoesOnWithADecisionWhoseAnswersWereAllLost() {
    Agent agent = agent(impatient());
    losesAnswer = call -> true;
    assertThat(agent.run(call(5).build(), tool).kind()).isEqualTo(UNAVAILABLE);

    losesAnswer = call -> false;
    assertThat(agent.run(call(5).build(), tool).kind()).isEqualTo(DONE);
    assertThat(spent()).isEqualTo(5);
  }

  @Test
  void withNoRetrySuchADecisionIsWithdrawnAndItsMoneyReleased() throws Exception {
    losesAnswer = call -> true;
    var unused = agent(impatient()).run(call(5).build(), tool);
    assertThat(spent()).isEqualTo(5);

    losesAnswer = call -> false;
    clock.advance(Duration.ofSeconds(61));
    until(() -> spent() == 0);
    assertThat(reports()).containsExactly("not_attempted");
    assertThat(runs).hasValue(0);
  }

  @Test
  void aPendingCallIsNotStartedOnceTheKillSwitchIsOn() throws Exception {
    Agent agent = agent(impatient());
    losesAnswer = once("decide");
    var unused = agent.run(call(5).build(), tool);
    decider.setKillSwitch(true, "ada");

    assertThat(agent.run(call(5).build(), tool).message()).contains("denied", "kill switch");
    assertThat(spent()).isZero();
    assertThat(runs).hasValue(0);
  }

  @Test
  void aReportThatCannotBeSentIsSentLater() throws Exception {
    losesCall = "report"::equals;
    assertThat(agent(impatient()).run(call(5).build(), tool).kind()).isEqualTo(DONE);
    assertThat(reports()).isEmpty();

    losesCall = call -> false;
    until(() -> reports().equals(List.of("success")));
  }

  @ParameterizedTest
  @CsvSource({
    "'{\"detail\":\"it was reported already\"}', NOT_FOUND",
    "no healthy backend, REFUSED"
  })
  void onlyTheDecidersOwn404EndsAReport(String body, DeciderFault.Kind kind) throws Exception {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.sendResponseHeaders(404, 0);
            exchange.getResponseBody().write(body.getBytes(StandardCharsets.UTF_8));
          }
        });
    server.start();
    try {
      DeciderClient client =
          DeciderClient.http(
              URI.create("http://127.0.0.1:" + server.getAddress().getPort()), "key");
      OutcomeReport report = new OutcomeReport(1, UUID.randomUUID(), "success", false, null, null);

      assertThatThrownBy(() -> client.connection.report(report))
          .isInstanceOfSatisfying(
              DeciderFault.class, fault -> assertThat(fault.kind()).isEqualTo(kind));
    } finally {
      server.stop(0);
    }
  }

  @Test
  void anErrorIsAFailureThatMayHaveHadAnEffectAndCanBeTriedAgain() throws Exception {
    Agent agent = agent();
    IllegalStateException thrown = new IllegalStateException("the secret is wrong");
    Outcome outcome =
        agent.run(
            call(5).build(),
            () -> {
              throw thrown;
            });

    assertThat(outcome.kind()).isEqualTo(FAILED);
    assertThat(outcome.exception()).containsSame(thrown);
    assertThat(spent()).isEqualTo(5);
    assertThat(ledger("exec_result", "error")).singleElement().asString().doesNotContain("secret");
    assertThat(agent.run(call(5).build(), tool).result()).contains("run 1");
  }

  static Stream<Exception> noAnswers() {
    return Stream.of(
        new TimeoutException(),
        new RuntimeException(new java.net.SocketTimeoutException()),
        new UncheckedIOException(new java.net.SocketException("Connection reset")),
        new UncheckedIOException(new java.io.IOException("Connection reset by peer")),
        new UncheckedIOException(new java.io.IOException("stream was reset: CANCEL")),
        new RuntimeException("DEADLINE_EXCEEDED: deadline exceeded after 5s"),
        new java.sql.SQLException("An I/O error occurred", "08006"),
        new java.util.concurrent.CancellationException());
  }

  @ParameterizedTest
  @MethodSource("noAnswers")
  void anExceptionThatMeansNoAnswerIsDoubt(Exception thrown) throws Exception {
    Outcome outcome =
        agent()
            .run(
                call(5).build(),
                () -> {
                  throw thrown;
                });

    assertThat(outcome.kind()).isEqualTo(UNKNOWN);
    assertThat(reports()).containsExactly("timeout");
  }

  @Test
  void anInterruptIsReportedAsDoubtAndKept() throws Exception {
    Outcome outcome =
        agent()
            .run(
                call(5).build(),
                () -> {
                  throw new InterruptedException();
                });

    assertThat(Thread.interrupted()).isTrue();
    assertThat(outcome.kind()).isEqualTo(UNKNOWN);
    assertThat(reports()).containsExactly("timeout");
  }

  @Test
  void aToolThatNeverStartedGivesItsMoneyBack() throws Exception {
    Agent agent = agent();
    assertThat(agent.run(call(5).build(), () -> ToolResult.notStarted("no server")).kind())
        .isEqualTo(NOT_DONE);
    assertThat(agent.run(call(6).build(), tool, requester(() -> false, told -> false)).kind())
        .isEqualTo(NOT_DONE);

    assertThat(runs).hasValue(0);
    assertThat(spent()).isZero();
    assertThat(reports()).containsExactly("not_attempted", "not_attempted");
  }

  @Test
  void aCallThatACrashCutOffIsReportedAsDoubtAndNeverRunAgain() throws Exception {
    Agent crashing = agent();
    CountDownLatch started = new CountDownLatch(1);
    var unused =
        threads.submit(
            () ->
                crashing.run(
                    call(5).build(),
                    () -> {
                      started.countDown();
                      new CountDownLatch(1).await();
                      return ToolResult.success("never");
                    }));
    started.await();
    crashing.close();

    Agent restarted = agent();
    until(() -> reports().equals(List.of("timeout")));
    assertThat(restarted.run(call(5).build(), tool).kind()).isEqualTo(UNKNOWN);
    assertThat(runs).hasValue(0);
  }

  @Test
  void aJournalThatIsGoneRunsNothing() throws Exception {
    Agent agent = agent();
    Files.delete(journal());

    assertThat(agent.run(call(5).build(), tool).reason()).isEqualTo("journal_unavailable");
    assertThat(runs).hasValue(0);
    assertThat(spent()).isZero();
  }

  @Test
  void anotherDatabaseIsNotTakenForAJournal() {
    assertThatThrownBy(() -> settings().journal(folder.resolve("decider.db")).build())
        .isInstanceOf(AgentException.class)
        .hasMessageContaining("not an agent's journal");
  }
}
