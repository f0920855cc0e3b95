package dev.boundpermit.decider.internal.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.decider.ActionExecutor;
import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.DeciderException;
import dev.boundpermit.decider.DeciderFixture;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.decider.Report;
import dev.boundpermit.decider.internal.ledger.CallerText;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("once")
@EnabledIfEnvironmentVariable(named = "PERMIT_LONG_TESTS", matches = "true")
class StorageLimitsTest {
  private static final int KIB = 1024;
  private static final String POLICIES =
      """
      policies:
        - {action_type: observe, tier: 0}
        - {action_type: act, tier: 1, dry_run: false, compensating_command: act, bounds: {strict_params: false}}
        - {action_type: ask, tier: 3, dry_run: false, bounds: {strict_params: false}}
        - {action_type: dry, tier: 1, compensating_command: act, bounds: {strict_params: false}}
        - {action_type: strict, tier: 3}
        - {action_type: link, tier: 3, bounds: {required: [text]},
           param_effects: [{param: text, add_effects: [x], url: {hosts: [a.example]}}]}
      effects: {x: {}}
      """;

  @AutoClose private final DeciderFixture fixture = new DeciderFixture(POLICIES);
  private final Decider decider = fixture.decider;

  private static ActionRequest.Builder request(String type, String text) {
    return ActionRequest.builder(type).params(Map.of("text", text));
  }

  private LedgerRow row(Decision decision) {
    return DeciderFixture.storeOf(decider).read(transaction -> transaction.row(decision.id()));
  }

  private long stored() {
    return DeciderFixture.storeOf(decider)
        .read(
            transaction ->
                transaction
                    .sql()
                    .first("SELECT sum(bytes) FROM boundpermit_ledger", row -> row.getLong(1))
                    .orElseThrow());
  }

  /** Repeats a call until the rate limit refuses it, and returns how long it says to wait. */
  private static Duration exhaust(Runnable call) {
    return catchThrowableOfType(
            DeciderException.class, () -> IntStream.range(0, 100).forEach(i -> call.run()))
        .retryAfter()
        .orElseThrow();
  }

  @ParameterizedTest
  @ValueSource(strings = {"x", "\u007f", "\"", "\u0001", "\ud83d\ude00"})
  void whatPermitsNothingKeepsLittleWhateverIsLong(String character) {
    String text = character.repeat(100_000);
    for (String type : List.of("strict", "dry", "link", text)) {
      ActionRequest request =
          ActionRequest.builder(type)
              .params(Map.of(text, 1, "text", "https://" + text + "\\"))
              .rationale(text)
              .audience(text)
              .presenterId(character.repeat(250))
              .build();
      LedgerRow row = row(decider.decide(DeciderFixture.AGENT, request));
      assertThat(row.line().length()).isLessThan(26 * KIB);
      assertThat(CallerText.storedBytes(row.string("params_json"))).isBetween(15L * KIB, 16L * KIB);
      assertThat(row.fields().object("cut").object("params_json").string("digest"))
          .isEqualTo(Digests.of(DeciderFixture.dataOf(request).paramsJson().getBytes(UTF_8)));
      assertThat(decider.decide(DeciderFixture.AGENT, request).id()).isEqualTo(row.seq());
    }
    fixture.assertConsistent();
  }

  @Test
  void aRehearsalSaysWhichItCouldNotReplay() {
    String text = "x".repeat(20 * KIB);
    long cut = fixture.decide(request("strict", text)).id();
    fixture.decide(request("strict", "short").rationale(text));
    List<Decision> notReplayed = new ArrayList<>();
    assertThat(decider.versions().rehearse(PolicySet.parse(POLICIES), one -> {}, notReplayed::add))
        .isOne();
    assertThat(notReplayed).extracting(Decision::id).containsExactly(cut);
  }

  @ParameterizedTest
  @ValueSource(strings = {"observe", "act", "ask"})
  void whatIsKeptWholeIsBoundedByTheRateLimit(String type) {
    ActionRequest.Builder large = request(type, "\u007f".repeat(500 * KIB));
    assertThat(row(fixture.decide(large)).has("cut")).isFalse();
    Duration wait = exhaust(() -> fixture.decide(large));
    assertThat(stored()).isBetween(12L * KIB * KIB, 16L * KIB * KIB);
    assertThat(decider.decide(Caller.named("other"), request(type, "").build()).id()).isPositive();
    fixture.now = fixture.now.plus(wait);
    assertThat(fixture.decide(large).id()).isPositive();
  }

  @Test
  void aBurstOfOrdinaryCallsPassesAndStoresNoMoreThanItIsCharged() {
    IntStream.range(0, 1000)
        .parallel()
        .forEach(
            i -> fixture.report(fixture.decide(request("act", "hello")), Report.Outcome.SUCCESS));
    assertThat(stored()).isLessThan(1000 * 3 * KIB);
  }

  @Test
  void pastTheLimitAdminsRepeatsCancelsAndShortReportsStillWork() {
    try (Decider tight = fixture.node().rateLimit(KIB).sqlite(fixture.file())) {
      ActionRequest first = request("act", "").id(UUID.randomUUID()).build();
      Report done =
          Report.of(tight.decide(DeciderFixture.AGENT, first).id(), Report.Outcome.SUCCESS);
      long approved = tight.decide(DeciderFixture.AGENT, request("ask", "").build()).id();
      long cancelled = tight.decide(DeciderFixture.AGENT, request("ask", "").build()).id();
      exhaust(() -> tight.decide(DeciderFixture.AGENT, request("strict", "").build()));
      long before = stored();
      exhaust(() -> tight.report(DeciderFixture.AGENT, done.withError("x".repeat(3 * KIB))));
      exhaust(
          () ->
              tight.report(
                  DeciderFixture.AGENT, done.withPayload(Map.of("a", "x".repeat(3 * KIB)))));
      assertThat(stored()).isEqualTo(before);

      assertThat(tight.decide(DeciderFixture.AGENT, first).kind()).isEqualTo(Decision.Kind.PENDING);
      assertThat(tight.report(DeciderFixture.AGENT, done).kind()).isEqualTo(Decision.Kind.EXECUTED);
      tight.approvals().cancel(DeciderFixture.AGENT, cancelled);
      assertThat(tight.approvals().approve(approved, "ada").kind())
          .isEqualTo(Decision.Kind.PERMITTED);
      tight.setKillSwitch(true, "ada");
      assertThat(tight.killSwitch()).isTrue();
    }
  }

  @Test
  void theLimitDrainsAfterTheClockStepsBack() {
    try (Decider tight = fixture.node().rateLimit(KIB).sqlite(fixture.file())) {
      Runnable call = () -> tight.decide(DeciderFixture.AGENT, request("strict", "").build());
      exhaust(call);
      fixture.now = fixture.now.minus(Duration.ofDays(400));
      fixture.now = fixture.now.plus(exhaust(call));
      call.run();
      assertThat(exhaust(call)).isPositive();
    }
  }

  @Test
  void anExecutorRecordsTheOutcomeOfAResultThatIsPastTheLimit() {
    try (Decider tight = fixture.node().rateLimit(KIB).sqlite(fixture.file())) {
      Decision done =
          ActionExecutor.of(tight, Duration.ofMinutes(1))
              .with("act", request -> Map.of("text", "x".repeat(20 * KIB)))
              .execute(DeciderFixture.AGENT, request("act", "").build());
      assertThat(done.kind()).isEqualTo(Decision.Kind.EXECUTED);
      assertThat(done.error().orElseThrow()).contains("rate limit");
    }
  }
}
