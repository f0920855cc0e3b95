package dev.boundpermit.agent;

import static dev.boundpermit.agent.Outcome.Kind.DONE;
import static dev.boundpermit.agent.Outcome.Kind.KEY_REUSED;
import static dev.boundpermit.agent.Outcome.Kind.UNAVAILABLE;
import static dev.boundpermit.agent.Outcome.Kind.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.decider.Caller;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A key that comes to an agent whose journal has never seen it. */
class LostJournalTest extends AgentFixture {
  private final ToolCall small = call(5).idempotencyKey("a").build();
  private final ToolCall large = call(700).idempotencyKey("a").build();

  private Agent another() {
    return agent(impatient().journalInMemory());
  }

  @Test
  void aPaymentIsNotMadeAgainEvenWithARotatedKey() throws Exception {
    assertThat(agent().send(payment(5, "a")).kind()).isEqualTo(DONE);

    Outcome again =
        agent(settings().journalInMemory().key(SigningKey.generate())).send(payment(5, "a"));

    assertThat(again.kind()).isEqualTo(DONE);
    assertThat(again.isRepeat()).isTrue();
    assertThat(another().send(payment(6, "a")).kind()).isEqualTo(KEY_REUSED);
    assertThat(api.payments).hasValue(1);
    assertThat(spent()).isEqualTo(5);
  }

  @Test
  void aKeyIsFreeAfterADayForTheSameActionOrAnother() {
    for (int day = 1; day <= 3; day++) {
      ToolCall call = call(day == 3 ? 6 : 5).idempotencyKey("a").build();
      assertThat(another().run(call, tool).result()).contains("run " + day);
      clock.advance(Duration.ofHours(23));
      assertThat(another().run(call, tool).isRepeat()).isTrue();
      clock.advance(Duration.ofHours(2));
    }
    assertThat(runs).hasValue(3);
  }

  @Test
  void anotherCallersKeyIsAnotherAction() {
    var unused = agent().run(small, tool);
    Agent other =
        agent(
            settings()
                .journalInMemory()
                .decider(InProcessDecider.client(decider, Caller.named("other"))));

    assertThat(other.run(small, tool).result()).contains("run 2");
    assertThat(another().run(small, tool).isRepeat()).isTrue();
  }

  @Test
  void aPaymentThatWasNotReportedIsSentWithItsOwnPermit() throws Exception {
    losesCall = "report"::equals;
    Agent first = another();
    assertThat(first.send(payment(5, "a")).kind()).isEqualTo(DONE);
    first.close();
    losesCall = call -> false;

    assertThat(agent().send(payment(5, "a")).actionId()).contains("t-1");
    assertThat(api.payments).hasValue(1);
    assertThat(reports()).containsExactly("success");
  }

  @Test
  void aToolThatRunsElsewhereIsNotStartedEvenAfterALostAnswer() {
    Agent second = agent();
    Outcome outer =
        another()
            .run(
                small,
                () -> {
                  losesAnswer = once("decide");
                  return ToolResult.success(second.run(small, tool).kind().code());
                });

    assertThat(outer.result()).contains("running");
    assertThat(second.run(small, tool).kind()).isEqualTo(DONE);
    assertThat(runs).hasValue(0);
  }

  @Test
  void itsOwnLostAnswerStillRuns() {
    losesAnswer = once("decide");

    assertThat(agent().run(small, tool).result()).contains("run 1");
  }

  @Test
  void doubtStaysDoubt() {
    var unused = another().run(small, () -> ToolResult.unknown("timeout"));

    assertThat(agent().run(small, tool).kind()).isEqualTo(UNKNOWN);
    assertThat(runs).hasValue(0);
  }

  @Test
  void aDenialStandsAndSaysThatANewKeyIsNeeded() {
    ToolCall tooMuch = call(5000).idempotencyKey("a").build();
    Agent first = agent();
    assertThat(first.run(tooMuch, tool).message()).doesNotContain("new idempotency key");

    for (Agent agent : List.of(first, another())) {
      assertThat(agent.run(tooMuch, tool).message())
          .contains("An earlier call", "at that time", "new idempotency key");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void twoJournalsShareOneApprovalAndOneOfThemRuns(boolean isShortcut) {
    Agent first = another();
    Agent second = another();
    long approval = first.run(large, tool).approvalId().orElseThrow();
    assertThat(second.run(large, tool).approvalId()).hasValue(approval);
    if (isShortcut) {
      var unused = decider.approvals().approve(approval, APPROVER, "");
    } else {
      decider.approvals().grant(approval, APPROVER, "");
    }

    // After a shortcut only the journal that proposed may act. After a grant, whichever is first.
    Agent acting = isShortcut ? first : second;
    Agent late = isShortcut ? second : first;
    Outcome outer =
        acting.run(large, () -> ToolResult.success(late.run(large, tool).kind().code()));

    assertThat(outer.result()).contains("running");
    assertThat(another().run(large, tool).kind()).isEqualTo(DONE);
    assertThat(runs).hasValue(0);
    assertThat(spent()).isEqualTo(700);
  }

  @Test
  void aWithdrawnCallIsNotToldNotDoneForAKeyThatWasPaid() throws Exception {
    assertThat(another().send(payment(5, "a")).kind()).isEqualTo(DONE);
    Agent second = agent(impatient());
    losesAnswer = call -> true;
    assertThat(second.send(payment(5, "a")).kind()).isEqualTo(UNAVAILABLE);
    clock.advance(Duration.ofMinutes(2));
    until(() -> unfinished().get(0).state().equals("not_done"));
    assertThat(second.send(payment(5, "a")).kind()).isEqualTo(UNAVAILABLE);

    losesAnswer = call -> false;
    clock.advance(Duration.ofMinutes(2));
    until(() -> unfinished().isEmpty());

    assertThat(second.send(payment(5, "a")).kind()).isEqualTo(DONE);
    assertThat(api.payments).hasValue(1);
  }
}
