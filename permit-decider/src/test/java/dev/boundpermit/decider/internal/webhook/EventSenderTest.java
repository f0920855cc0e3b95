package dev.boundpermit.decider.internal.webhook;

import static org.assertj.core.api.Assertions.assertThat;

import com.standardwebhooks.Webhook;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.DeciderException;
import dev.boundpermit.decider.DeciderFixture;
import dev.boundpermit.decider.WebhookBacklog;
import dev.boundpermit.decider.internal.webhook.Receiver.Received;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EventSenderTest {
  private final DeciderFixture fixture = new DeciderFixture(DeciderFixture.NEEDING_APPROVAL);
  private final Decider decider = fixture.decider;
  private final Receiver receiver = new Receiver();
  private final SteppedNode node = new SteppedNode(decider, receiver);

  @AfterEach
  void close() throws IOException {
    receiver.close();
    fixture.close();
  }

  @Test
  void eachSecretSignsAsTheOfficialLibraryDoes() throws Exception {
    fixture.pay(1);

    Received sent = new SteppedNode(decider, receiver, Receiver.secret('b')).only();

    long now = fixture.now.getEpochSecond();
    assertThat(sent.target()).isEqualTo("/hook?token=t0ps3cret");
    assertThat(sent.fields().getFirst("Content-Type")).isEqualTo("application/json");
    assertThat(sent.id()).matches("msg_[0-9a-f]{32}");
    assertThat(sent.fields().getFirst("webhook-timestamp")).isEqualTo("" + now);
    assertThat(sent.fields().getFirst("webhook-signature"))
        .isEqualTo(
            new Webhook(Receiver.SECRET).sign(sent.id(), now, sent.body())
                + ' '
                + new Webhook(Receiver.secret('b')).sign(sent.id(), now, sent.body()));
  }

  @Test
  void aRetryWaitsLongerEachTimeAndIsTheSameEventOnAnyNode() throws Exception {
    receiver.handler = Receiver.answering(500);
    fixture.pay(1);
    Received first = node.only();

    for (int millis : List.of(5000, 10_000, 20_000)) {
      try (Decider restarted = fixture.node().sqlite(fixture.file())) {
        SteppedNode other = new SteppedNode(restarted, receiver);
        advance(Duration.ofMillis(millis - 1));
        assertThat(other.run()).isEmpty();
        advance(Duration.ofMillis(millis / 10));
        Received again = other.only();
        assertThat(again.id()).isEqualTo(first.id());
        assertThat(again.body()).isEqualTo(first.body());
        assertThat(again.fields().getFirst("webhook-timestamp"))
            .isEqualTo("" + fixture.now.getEpochSecond());
      }
    }
    assertThat(backlog().waiting()).isOne();
    assertThat(backlog().delay()).isGreaterThan(Duration.ofSeconds(35));
    assertThat(backlog().lastFailure()).contains("it answered 500");

    receiver.handler = Receiver.answering(200);
    advance(Duration.ofMinutes(1));
    assertThat(node.only().id()).isEqualTo(first.id());
    assertThat(backlog().waiting()).isZero();
    assertThat(backlog().delay()).isZero();
    assertThat(backlog().lastFailure()).isEmpty();
  }

  @Test
  void afterItsLastAttemptAnEventIsKeptUntilItIsRetriedOrDiscarded() throws Exception {
    decider.setKillSwitch(true, "ada");
    String id = failEveryAttempt();
    assertThat(node.warnings).hasSize(2).last().asString().contains("last attempt", "retry bot");
    assertThat(backlog().failed()).isOne();
    assertThat(backlog().waiting()).isZero();

    assertThat(decider.webhooks().retry(SteppedNode.ENDPOINT)).isOne();
    assertThat(failEveryAttempt()).isEqualTo(id);

    decider.setKillSwitch(false, "ada");
    node.run();
    assertThat(decider.webhooks().discardFailed(SteppedNode.ENDPOINT)).isOne();
    assertThat(backlog().failed()).isZero();
    assertThat(backlog().waiting()).isOne();
  }

  @Test
  void anEventThatIsRefusedDoesNotHoldUpLaterOnes() throws Exception {
    receiver.handler = Receiver.answering(400);
    fixture.pay(1);
    long later = fixture.pay(2).id();
    node.run();

    receiver.handler = Receiver.answering(204);
    advance(Duration.ofSeconds(1));

    assertThat(node.only().data().count("approval_id")).isEqualTo(later);
  }

  @ParameterizedTest
  @CsvSource({"120, 120", "999999999999999999, 600", "-5, 1", "soon, 1"})
  void retryAfterPausesTheEndpointWithinBounds(String field, int seconds) throws Exception {
    receiver.handler = Receiver.answering(429, "Retry-After", field);
    fixture.pay(1);
    fixture.pay(2);
    assertThat(node.run()).hasSize(1);

    advance(Duration.ofSeconds(seconds).minusMillis(1));
    assertThat(node.run()).isEmpty();
    advance(Duration.ofMillis(1));
    assertThat(node.run()).hasSize(1);
  }

  @Test
  void aRedirectIsAFailure() throws Exception {
    try (Receiver elsewhere = new Receiver()) {
      receiver.handler = Receiver.answering(307, "Location", elsewhere.url().toString());
      fixture.pay(1);

      assertThat(node.run()).hasSize(1);

      assertThat(elsewhere.received).isEmpty();
      assertThat(backlog().lastFailure()).contains("it answered 307, and no redirect is followed");
    }
  }

  @Test
  void anEndlessAnswerIsCutOffAndCountsByItsStatus() throws Exception {
    CountDownLatch cutOff = new CountDownLatch(1);
    receiver.handler =
        exchange -> {
          try {
            exchange.sendResponseHeaders(200, 0);
            while (true) {
              exchange.getResponseBody().write(new byte[8192]);
            }
          } finally {
            cutOff.countDown();
          }
        };
    fixture.pay(1);

    assertThat(node.run()).hasSize(1);

    assertThat(backlog().waiting()).isZero();
    assertThat(cutOff.await(1, TimeUnit.MINUTES)).isTrue();
  }

  @Test
  void hugeFieldsInAnAnswerAreAFailure() throws Exception {
    receiver.handler = Receiver.answering(200, "Padding", "x".repeat(1 << 20));
    fixture.pay(1);

    assertThat(node.run()).hasSize(1);

    assertThat(backlog().lastFailure()).contains("the connection ended without a valid answer");
  }

  @Test
  void noSecondNodeSendsDuringAnAttemptUntilItsLeaseRunsOut() throws Exception {
    receiver.handler = Receiver.silent();
    fixture.pay(1);
    fixture.pay(2);
    ExecutorService frozen = Executors.newSingleThreadExecutor();
    try {
      var unused =
          frozen.submit(
              () -> {
                node.collector.collect();
                return node.sender.sendNext();
              });
      Received first = receiver.next();
      receiver.handler = Receiver.answering(204);
      SteppedNode other = new SteppedNode(decider, receiver);

      advance(Duration.ofSeconds(19));
      assertThat(other.run()).isEmpty();
      advance(Duration.ofSeconds(1));
      assertThat(other.run().stream().map(Received::id)).hasSize(2).startsWith(first.id());
    } finally {
      frozen.shutdownNow();
      assertThat(frozen.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
    }
  }

  @Test
  void aClockThatWasAheadPostponesNoRetry() throws Exception {
    decider.setKillSwitch(true, "ada");
    receiver.handler = Receiver.answering(500);
    advance(Duration.ofDays(365));
    node.run();

    receiver.handler = Receiver.answering(204);
    advance(Duration.ofDays(-365));

    assertThat(node.run()).hasSize(1);
  }

  @Test
  void aRestoredDatabaseUsesARowsNumberAgainButNotItsId() throws Exception {
    fixture.pay(1);
    Path backup = fixture.folder.resolve("backup.db");
    sql("VACUUM INTO '" + backup + "'");
    decider.setKillSwitch(true, "ada");
    List<Received> before = node.run();

    try (Decider restored = fixture.node().sqlite(backup)) {
      restored.markRestored("ada");
      List<Received> after = new SteppedNode(restored, receiver).run();

      assertThat(after.stream().map(Received::type))
          .containsExactly("approval.proposed", "kill_switch.set", "approval.denied");
      assertThat(after.get(0).id()).isEqualTo(before.get(0).id());
      assertThat(after.get(1).data().count("ledger_row"))
          .isEqualTo(before.get(1).data().count("ledger_row"));
      assertThat(after.get(1).id()).isNotEqualTo(before.get(1).id());
    }
  }

  @Test
  void anIdleNodeTakesNoWriteLock() throws Exception {
    receiver.handler = Receiver.answering(500);
    fixture.pay(1);
    node.run();
    advance(Duration.ofSeconds(2));

    try (Connection writer = DriverManager.getConnection("jdbc:sqlite:" + fixture.file());
        Statement statement = writer.createStatement()) {
      statement.execute("BEGIN IMMEDIATE");
      assertThat(node.run()).isEmpty();
    }
  }

  @Test
  void anEndpointThatNoNodeServesFallsBehindUntilItIsRemoved() {
    fixture.pay(1);
    advance(Duration.ofMinutes(7));
    assertThat(backlog().delay()).isEqualTo(Duration.ofMinutes(7));

    decider.webhooks().remove(SteppedNode.ENDPOINT);

    assertThat(decider.webhooks().backlogs()).isEmpty();
    DeciderFixture.refuses(
        DeciderException.Kind.NOT_FOUND,
        "no webhook endpoint",
        () -> decider.webhooks().retry(SteppedNode.ENDPOINT));
  }

  /** Returns the event's id. */
  private String failEveryAttempt() throws InterruptedException {
    receiver.handler = Receiver.answering(500);
    List<Received> attempts = new ArrayList<>();
    for (int i = 0; i < RetrySchedule.MOST_ATTEMPTS + 2; i++) {
      attempts.addAll(node.run());
      advance(Duration.ofMinutes(66));
    }
    assertThat(attempts).hasSize(RetrySchedule.MOST_ATTEMPTS);
    return attempts.get(0).id();
  }

  private void sql(String text) throws SQLException {
    try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + fixture.file());
        Statement statement = connection.createStatement()) {
      statement.execute(text);
    }
  }

  private WebhookBacklog backlog() {
    return decider.webhooks().backlogs().get(0);
  }

  private void advance(Duration time) {
    fixture.now = fixture.now.plus(time);
  }
}
