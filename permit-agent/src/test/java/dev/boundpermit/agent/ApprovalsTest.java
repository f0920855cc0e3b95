package dev.boundpermit.agent;

import static dev.boundpermit.agent.Outcome.Kind.DONE;
import static dev.boundpermit.agent.Outcome.Kind.UNAVAILABLE;
import static dev.boundpermit.agent.Outcome.Kind.WAITING;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ApprovalsTest extends AgentFixture {
  private final ToolCall large = call(700).build();

  @Test
  void aCallWaitsForItsGrant() throws Exception {
    Agent agent = agent(settings().approvalWait(Duration.ofMinutes(1)));
    Future<Outcome> outcome = threads.submit(() -> agent.run(large, tool));
    until(() -> !decider.approvals().pending().isEmpty());
    assertThat(runs).hasValue(0);
    decider.approvals().grant(decider.approvals().pending().get(0).id(), APPROVER, "");

    assertThat(outcome.get().kind()).isEqualTo(DONE);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theSameCallResumesTheSameProposalAfterARestart(boolean readOnly) {
    ToolCall call = call(700).readOnly(readOnly).build();
    Agent first = agent();
    Outcome waiting = first.run(call, tool);
    long approval = waiting.approvalId().orElseThrow();
    assertThat(waiting.kind()).isEqualTo(WAITING);
    assertThat(waiting.reason()).isEqualTo("approval_required");
    first.close();

    Agent second = agent();
    assertThat(second.run(call, tool).approvalId()).hasValue(approval);
    assertThat(decider.approvals().pending()).hasSize(1);
    decider.approvals().grant(approval, APPROVER, "");
    assertThat(second.run(call, tool).kind()).isEqualTo(DONE);
    assertThat(second.run(call, tool).kind()).isEqualTo(WAITING);
    assertThat(runs).hasValue(1);
  }

  @Test
  void aDenialHasTheApproversComment() {
    Agent agent = agent();
    decider
        .approvals()
        .deny(agent.run(large, tool).approvalId().orElseThrow(), APPROVER, "Not this month");

    assertThat(agent.run(large, tool).message()).contains("approval_denied", "Not this month");
    assertThat(runs).hasValue(0);
  }

  @Test
  void anApproversShortcutIsPickedUp() throws Exception {
    Agent agent = agent();
    var unused =
        decider
            .approvals()
            .approve(agent.run(large, tool).approvalId().orElseThrow(), APPROVER, "");
    unused =
        decider
            .approvals()
            .approve(agent.send(payment(450, "a")).approvalId().orElseThrow(), APPROVER, "");

    assertThat(agent.run(large, tool).kind()).isEqualTo(DONE);
    assertThat(agent.send(payment(450, "a")).kind()).isEqualTo(DONE);
    assertThat(spent()).isEqualTo(1150);
  }

  @Test
  void anExpiredApprovalEndsAKeyAndIsOtherwiseAskedForAnew() {
    Agent agent = agent();
    ToolCall keyed = call(800).idempotencyKey("a").build();
    long first = agent.run(large, tool).approvalId().orElseThrow();
    var unused = agent.run(keyed, tool);
    clock.advance(Duration.ofHours(2));

    assertThat(agent.run(large, tool).approvalId().orElseThrow()).isGreaterThan(first);
    assertThat(agent.run(keyed, tool).reason()).isEqualTo("approval_expired");
  }

  @Test
  void anApprovalWhoseNumberANewDeciderGaveToAnotherActionIsAskedForAnew() {
    long number = agent().run(large, tool).approvalId().orElseThrow();
    decider.close();
    decider = openDecider("new.db");
    Agent agent = agent();
    ToolCall other = call(800).build();
    assertThat(agent.run(other, tool).approvalId()).hasValue(number);
    var unused = decider.approvals().approve(number, APPROVER, "");

    Outcome outcome = agent.run(large, tool);
    assertThat(outcome.kind()).as("%s", outcome).isEqualTo(WAITING);
    assertThat(outcome.approvalId().orElseThrow()).isGreaterThan(number);
    assertThat(runs).hasValue(0);
  }

  @Test
  void aGrantOutlastsAnOutageOfTheDecider() {
    Agent agent = agent(impatient());
    decider.approvals().grant(agent.run(large, tool).approvalId().orElseThrow(), APPROVER, "");
    losesCall = "decide"::equals;
    assertThat(agent.run(large, tool).kind()).isEqualTo(UNAVAILABLE);
    assertThat(unfinished()).extracting(JournalFile.Call::state).containsExactly("waiting");

    losesCall = call -> false;
    assertThat(agent.run(large, tool).kind()).isEqualTo(DONE);
  }

  @Test
  void aGrantIsNotUsedForARequesterWhoHasGone() {
    Agent agent = agent();
    decider.approvals().grant(agent.run(large, tool).approvalId().orElseThrow(), APPROVER, "");

    assertThat(agent.run(large, tool, requester(() -> false, told -> false)).kind())
        .isEqualTo(WAITING);
    assertThat(runs).hasValue(0);
    assertThat(agent.run(large, tool).kind()).isEqualTo(DONE);
  }
}
