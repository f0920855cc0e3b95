package dev.boundpermit.agent;

import static dev.boundpermit.agent.Outcome.Kind.KEY_REUSED;
import static dev.boundpermit.agent.Outcome.Kind.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Which calls are one action. */
class RepeatsTest extends AgentFixture {
  @Test
  void equalCallsOneAfterAnotherAreSeparateActions() {
    Agent agent = agent();
    for (int i = 1; i <= 3; i++) {
      assertThat(agent.run(call(5).build(), tool).result()).contains("run " + i);
    }
  }

  @Test
  void soIsACallThatIsSentTheMomentThatTheLastOneIsAnswered() throws Exception {
    Agent agent = agent();
    CompletableFuture<Outcome> second = new CompletableFuture<>();
    Thread next = new Thread(() -> second.complete(agent.run(call(5).build(), tool)));
    agent.run(
        call(5).build(),
        tool,
        requester(
            () -> true,
            first -> {
              next.start();
              awaitBlockedInJournal(next);
              return true;
            }));

    assertThat(second.get().result()).contains("run 2");
  }

  @Test
  void aKeyIsOneActionAndNoOther() {
    Agent agent = agent();
    Outcome first = agent.run(call(5).idempotencyKey("a").build(), tool);
    Outcome again =
        agent.run(call(5).params("{ \"amount\": 5.0 }").idempotencyKey("a").build(), tool);

    assertThat(first.isRepeat()).isFalse();
    assertThat(again.isRepeat()).isTrue();
    assertThat(again.result()).contains("run 1");
    assertThat(agent.run(call(6).idempotencyKey("a").build(), tool).kind()).isEqualTo(KEY_REUSED);
    assertThat(agent.run(call(5).idempotencyKey("b").build(), tool).result()).contains("run 2");
    assertThat(spent()).isEqualTo(10);
  }

  @Test
  void numbersThatOnlyADoubleTakesForEqualAreNot() {
    Agent agent = agent();
    var unused =
        agent.run(
            call(1)
                .params("{\"amount\":1,\"to\":0.10000000000000000001}")
                .idempotencyKey("a")
                .build(),
            tool);

    assertThat(
            agent
                .run(call(1).params("{\"amount\":1,\"to\":0.1}").idempotencyKey("a").build(), tool)
                .kind())
        .isEqualTo(KEY_REUSED);
  }

  @Test
  void anEqualCallThatArrivesMeanwhileGetsTheSameOutcome() throws Exception {
    Agent agent = agent();
    CompletableFuture<Outcome> second = new CompletableFuture<>();
    Thread next = new Thread(() -> second.complete(agent.run(call(5).build(), tool)));
    Outcome first =
        agent.run(
            call(5).build(),
            () -> {
              next.start();
              awaitBlockedInJournal(next);
              return tool.call();
            });

    assertThat(second.get().result()).isEqualTo(first.result());
    assertThat(second.get().isRepeat()).isTrue();
    assertThat(runs).hasValue(1);
  }

  @Test
  void oneThatCannotWaitIsToldThatItIsRunning() {
    Agent agent = agent(settings().apiTimeout(Duration.ofMillis(1)));
    Outcome outer =
        agent.run(
            call(5).build(),
            () -> ToolResult.success(agent.run(call(5).build(), tool).kind().code()));

    assertThat(outer.result()).contains("running");
    assertThat(runs).hasValue(0);
  }

  @Test
  void andGetsTheOutcomeLaterAlthoughTheFirstRequesterHasHadIt() {
    Agent agent = agent(settings().apiTimeout(Duration.ofMillis(1)));
    var unused =
        agent.run(
            call(5).build(),
            () -> ToolResult.success(agent.run(call(5).build(), tool).kind().code()));

    assertThat(agent.run(call(5).build(), tool).result()).contains("running");
    assertThat(agent.run(call(5).build(), tool).result()).contains("run 1");
  }

  @Test
  void soDoesOneThatWaitedAndWhoseAnswerWasLost() throws Exception {
    Agent agent = agent();
    Thread next =
        new Thread(() -> agent.run(call(5).build(), tool, requester(() -> true, told -> false)));
    var unused =
        agent.run(
            call(5).build(),
            () -> {
              next.start();
              awaitBlockedInJournal(next);
              return tool.call();
            });
    next.join();

    assertThat(agent.run(call(5).build(), tool).result()).contains("run 1");
    assertThat(agent.run(call(5).build(), tool).result()).contains("run 2");
  }

  @Test
  void anOutcomeThatWasNotDeliveredGoesToTheNextEqualCall() {
    Agent agent = agent();
    agent.run(call(5).build(), tool, requester(() -> true, told -> false));

    assertThat(agent.run(call(5).build(), tool).result()).contains("run 1");
    assertThat(agent.run(call(5).build(), tool).result()).contains("run 2");
  }

  @Test
  void doubtHoldsUntilALateAnswerEndsIt() throws Exception {
    Agent agent = agent();
    Outcome doubt =
        agent.run(call(5).idempotencyKey("a").build(), () -> ToolResult.unknown("timeout"));
    assertThat(agent.run(call(5).build(), tool).kind()).isEqualTo(UNKNOWN);
    assertThat(agent.run(call(6).build(), tool).result()).contains("run 1");

    assertThat(agent.resolve(doubt.callId(), ToolResult.success("late"))).isTrue();
    assertThat(agent.resolve(doubt.callId(), ToolResult.success("later"))).isFalse();
    assertThat(agent.run(call(5).build(), tool).result()).contains("late");
    assertThat(agent.run(call(5).build(), tool).result()).contains("run 2");
  }

  @Test
  void aReadRunsAgainWhateverBecameOfAnEqualOne() {
    Agent agent = agent();
    ToolCall read = call(5).readOnly(true).build();
    assertThat(agent.run(read, () -> ToolResult.unknown("timeout")).kind())
        .isEqualTo(Outcome.Kind.FAILED);
    agent.run(read, tool, requester(() -> true, told -> false));
    Outcome outer =
        agent.run(read, () -> ToolResult.success(agent.run(read, tool).result().orElseThrow()));

    assertThat(outer.result()).contains("run 2");
  }

  @Test
  void ofManyRacingCallsWithOneKeyOneRuns() throws Exception {
    Agent agent = agent();
    Callable<Outcome> same = () -> agent.run(call(5).idempotencyKey("a").build(), tool);
    for (Future<Outcome> outcome : threads.invokeAll(Collections.nCopies(16, same))) {
      assertThat(outcome.get().result()).contains("run 1");
    }
    assertThat(spent()).isEqualTo(5);
  }

  private static void awaitBlockedInJournal(Thread thread) {
    while (Stream.of(thread.getStackTrace())
        .noneMatch(
            frame ->
                frame.getClassName().endsWith("Owners") && frame.getMethodName().equals("await"))) {
      assertThat(thread.isAlive()).isTrue();
      Thread.onSpinWait();
    }
  }
}
