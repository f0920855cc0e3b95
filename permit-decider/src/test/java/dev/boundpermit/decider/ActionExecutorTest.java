package dev.boundpermit.decider;

import static dev.boundpermit.decider.DeciderException.Kind.CONFLICT;
import static dev.boundpermit.decider.DeciderFixture.refuses;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ActionExecutorTest {
  private static final String POLICIES = DeciderFixture.POLICIES.replace("tier: 2", "tier: 1");

  @AutoClose private final DeciderFixture fixture = new DeciderFixture(POLICIES);
  private final List<String> acts = new CopyOnWriteArrayList<>();
  private final Connector recording =
      request -> Map.of("done", acts.add(request.actionType() + request.params()));
  private final ActionExecutor undoing =
      ActionExecutor.of(fixture.decider, Duration.ofMinutes(1)).with("undo", recording);
  private final ActionExecutor executor = undoing.with("pay", recording);

  private Decision pay(ActionExecutor by) {
    return by.execute(DeciderFixture.AGENT, fixture.request(40).build());
  }

  @Test
  void itActsOnceAndKeepsTheResult() {
    ActionRequest request = fixture.request(40).build();
    for (int i = 0; i < 2; i++) {
      assertThat(executor.execute(DeciderFixture.AGENT, request).payload())
          .contains(Map.of("done", true));
    }
    assertThat(executor.execute(DeciderFixture.AGENT, fixture.request(91).build()).kind())
        .isEqualTo(Decision.Kind.DENIED);
    assertThat(acts).containsExactly("pay{amount=40}");
  }

  @Test
  void aConnectorThatWillNotStopIsLeftBehindAndItsMoneyStaysSpent() {
    Semaphore never = new Semaphore(0);
    Decision stuck =
        pay(
            ActionExecutor.of(fixture.decider, Duration.ofMillis(50))
                .with("undo", recording)
                .with(
                    "pay",
                    request -> {
                      never.acquireUninterruptibly();
                      return Map.of();
                    }));
    never.release();
    assertThat(stuck.error().orElseThrow()).contains("did not end");
    assertThat(
            pay(undoing.with(
                    "pay",
                    request -> {
                      throw new IOException("the bank hung up");
                    }))
                .error()
                .orElseThrow())
        .contains("hung up");
    assertThat(fixture.spent("pay.eur_day")).isEqualByComparingTo("80");
  }

  @Test
  void aResultThatIsNoJsonIsStillASuccess() {
    assertThat(pay(undoing.with("pay", request -> Map.of("when", Instant.EPOCH))).kind())
        .isEqualTo(Decision.Kind.EXECUTED);
  }

  @Test
  void whatItCannotDoOrUndoItDoesNotDo() {
    assertThat(pay(undoing).error()).contains("there is no connector for it");
    assertThat(
            pay(ActionExecutor.of(fixture.decider, Duration.ofMinutes(1)).with("pay", recording))
                .reason())
        .isEqualTo(Reason.NO_COMPENSATING_COMMAND);
    fixture
        .decider
        .versions()
        .ratify(PolicySet.parse(DeciderFixture.with(DeciderFixture.STATUS_CHECKED)), "admin");
    assertThat(pay(executor).error().orElseThrow()).contains("only be presented");
    assertThat(acts).isEmpty();
    assertThat(fixture.spent("pay.eur_day")).isZero();
  }

  @Test
  void anActionIsUndoneOnceByItsCallerWithinItsWindow() {
    long first = pay(executor).id();
    long second = pay(executor).id();
    refuses(
        DeciderException.Kind.NOT_FOUND,
        "no action",
        () -> executor.undo(Caller.named("other"), first));
    fixture.decider.setKillSwitch(true, "admin");
    assertThat(executor.undo(DeciderFixture.AGENT, first).reason()).isEqualTo(Reason.KILL_SWITCH);
    fixture.decider.setKillSwitch(false, "admin");
    assertThat(executor.undo(DeciderFixture.AGENT, first).kind()).isEqualTo(Decision.Kind.EXECUTED);
    refuses(CONFLICT, "undone already", () -> executor.undo(DeciderFixture.AGENT, first));
    refuses(
        CONFLICT,
        "not reported as a success",
        () -> executor.undo(DeciderFixture.AGENT, fixture.pay(1).id()));
    fixture.now = fixture.now.plusSeconds(900);
    refuses(CONFLICT, "ended", () -> executor.undo(DeciderFixture.AGENT, second));
    assertThat(acts).containsOnlyOnce("undo{amount=40}");
  }

  @Test
  void whatTier0OnlyRecordsIsNotCalledExecuted() {
    long id = pay(executor).id();
    fixture
        .decider
        .versions()
        .ratify(PolicySet.parse(POLICIES.replace("undo, tier: 1", "undo, tier: 0")), "admin");
    ActionRequest direct = ActionRequest.builder("undo").build();
    assertThat(
            List.of(
                executor.undo(DeciderFixture.AGENT, id),
                executor.execute(DeciderFixture.AGENT, direct),
                executor.execute(DeciderFixture.AGENT, direct)))
        .allSatisfy(
            decision -> {
              assertThat(decision.kind()).isEqualTo(Decision.Kind.FAILED);
              assertThat(decision.detail()).contains("nothing was run", "tier 0");
            });
    assertThat(acts).containsExactly("pay{amount=40}");
    fixture.decider.versions().ratify(PolicySet.parse(POLICIES), "admin");
    assertThat(executor.undo(DeciderFixture.AGENT, id).kind()).isEqualTo(Decision.Kind.EXECUTED);
  }

  @Test
  void aRepeatOfWorkThatNeverRanIsNotCalledExecutedAndRunsNothing() {
    ActionRequest request = fixture.request(40).build();
    var unusedBeforeACrash = fixture.decider.decide(DeciderFixture.AGENT, request);
    assertThat(executor.execute(DeciderFixture.AGENT, request).kind())
        .isEqualTo(Decision.Kind.PENDING);
    fixture.now = fixture.now.plusSeconds(3600);
    assertThat(executor.execute(DeciderFixture.AGENT, request).kind())
        .isEqualTo(Decision.Kind.UNKNOWN);
    assertThat(acts).isEmpty();
  }

  @Test
  void anUndoInDoubtIsNeitherRunAgainNorCalledDone() {
    ActionExecutor failing =
        ActionExecutor.of(fixture.decider, Duration.ofMinutes(1))
            .with(
                "undo",
                request -> {
                  throw new IOException("the bank hung up");
                });
    long id = pay(executor).id();
    assertThat(failing.undo(DeciderFixture.AGENT, id).kind()).isEqualTo(Decision.Kind.FAILED);
    refuses(CONFLICT, "in doubt", () -> executor.undo(DeciderFixture.AGENT, id));
    fixture.assertConsistent();
  }

  @Test
  void twoApprovedProposalsOfOneUndoUndoItOnce() {
    long id = pay(executor).id();
    fixture
        .decider
        .versions()
        .ratify(PolicySet.parse(POLICIES.replace("undo, tier: 1", "undo, tier: 3")), "admin");
    long one = executor.undo(DeciderFixture.AGENT, id).id();
    long two = executor.undo(DeciderFixture.AGENT, id).id();
    fixture.decider.approvals().grant(one, "admin");
    assertThat(executor.undo(DeciderFixture.AGENT, id, one).kind())
        .isEqualTo(Decision.Kind.EXECUTED);
    refuses(CONFLICT, "undone already", () -> fixture.decider.approvals().approve(two, "admin"));
    assertThat(fixture.decider.approvals().pending()).hasSize(1);
  }
}
