package dev.boundpermit.decider.internal.webhook;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.DeciderFixture;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.decider.Report;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BudgetNoticesTest {
  private static final String POLICIES =
      """
      policies:
        - action_type: pay
          tier: 2
          dry_run: false
          no_undo: it is a test
          bounds: {required: [to, amount]}
          cost: {at: amount, currency: EUR}
          %s
      """;
  private static final String CAP = "caps: {eur_day: 100}";
  private static final String DAILY =
      "limits: [{name: payee, per: [/to], window: day, amount: {EUR: 100}}]";
  private static final String ROLLING = DAILY.replace("day", "24h");

  private final Receiver receiver = new Receiver();
  private DeciderFixture fixture;
  private SteppedNode node;

  @AfterEach
  void close() throws IOException {
    receiver.close();
    fixture.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {CAP, DAILY, "rolling"})
  void aCounterIsToldOnceUntilItHasHadRoom(String budget) throws Exception {
    String setting = budget.equals("rolling") ? ROLLING : budget;
    start(setting);
    Decision spent = pay("ann", 100);
    pay("ann", 1);
    pay(" ANN", 2);
    assertThat(node.only().data().object("budget").string("consumed")).isEqualTo("100");

    node = new SteppedNode(fixture.decider, receiver);
    fixture.now = fixture.now.plusSeconds(60);
    pay("ann", 1);
    assertThat(node.run()).as("after a restart").isEmpty();

    fixture.report(spent, Report.Outcome.NOT_ATTEMPTED);
    assertToldOnceAfterSpending(100, "a release");

    fixture.now = fixture.now.plus(Duration.ofDays(1));
    assertToldOnceAfterSpending(100, "the window");

    fixture
        .decider
        .versions()
        .ratify(PolicySet.parse(POLICIES.formatted(setting.replace("100", "150"))), "ada");
    node.run();
    assertToldOnceAfterSpending(50, "a higher limit");
  }

  @Test
  void eachCounterIsToldOfByItselfHoweverManyDenialsLieBetween() throws Exception {
    start(DAILY);
    for (int i = 0; i < 40; i++) {
      pay("payee " + i, 100);
      pay("payee " + i, 1);
    }
    for (int i = 0; i < 600; i++) {
      pay("payee " + i % 40, 1);
    }

    assertThat(node.run().stream().map(sent -> sent.data().object("budget").object("per")))
        .hasSize(40)
        .doesNotHaveDuplicates();
  }

  @Test
  void requestsThatAreOverTheLimitByThemselvesAreToldOnceAndHideNothing() throws Exception {
    start(ROLLING);
    for (int i = 0; i < 20; i++) {
      fixture.now = fixture.now.plusSeconds(1);
      pay("payee " + i, 101);
    }
    assertThat(node.run()).hasSize(1);

    pay("payee 0", 100);
    pay("payee 0", 1);
    assertThat(node.run()).hasSize(1);
  }

  @Test
  void aNodeThatCatchesUpLateTellsOfEachWindowAndForgetsTheOldOnes() throws Exception {
    start(DAILY);
    for (int day = 0; day < 3; day++) {
      for (String payee : List.of("ann", "payee " + day)) {
        pay(payee, 100);
        pay(payee, 1);
        pay(payee, 1);
      }
      fixture.now = fixture.now.plus(Duration.ofDays(1));
    }

    assertThat(node.run()).hasSize(6);
    List<String> kept =
        fixture
            .store()
            .read(
                transaction ->
                    transaction
                        .sql()
                        .list(
                            "SELECT counter FROM boundpermit_webhook_budget",
                            row -> row.getString(1)));
    assertThat(kept).hasSize(2);
  }

  @Test
  void aClockThatWasAheadSilencesNothing() throws Exception {
    start(CAP);
    Instant right = fixture.now;
    fixture.now = right.plus(Duration.ofDays(365));
    assertToldOnceAfterSpending(100, "the wrong clock");

    fixture.now = right;
    fixture.decider.settleOverdue();
    pay("ann", 1);
    fixture.now = right.plus(Duration.ofDays(3));
    node.run();
    assertToldOnceAfterSpending(100, "the clock was put right");
  }

  private void assertToldOnceAfterSpending(int amount, String cause) throws Exception {
    assertThat(pay("ann", amount).kind()).as(cause).isEqualTo(Decision.Kind.PERMITTED);
    pay("ann", 1);
    pay("ann", 1);
    assertThat(node.run()).as("after " + cause).hasSize(1);
  }

  private void start(String budget) {
    fixture = new DeciderFixture(POLICIES.formatted(budget));
    node = new SteppedNode(fixture.decider, receiver);
  }

  @CanIgnoreReturnValue
  private Decision pay(String payee, int amount) {
    return fixture.decide(
        ActionRequest.builder("pay").params(Map.of("to", payee, "amount", amount)));
  }
}
