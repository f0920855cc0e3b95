package dev.boundpermit.decider;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.boundpermit.core.internal.http.Digests;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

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

  @AutoClose private final Office office = new Office(POLICIES);
  private final Decider decider = office.decider;

  private static ActionRequest.Builder request(String type, String text) {
    return ActionRequest.builder(type).params(Map.of("text", text));
  }

  private Row row(Decision decision) {
    return decider.books.read(book -> book.row(decision.id()));
  }

  private long stored() {
    return decider.books.read(
        book ->
            book.sql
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
      Row row = row(decider.decide(Office.AGENT, request));
      assertThat(row.line().length()).isLessThan(26 * KIB);
      assertThat(CallerText.storedBytes(row.string("params_json"))).isBetween(15L * KIB, 16L * KIB);
      assertThat(row.fields().object("cut").object("params_json").string("digest"))
          .isEqualTo(Digests.of(request.paramsJson.getBytes(UTF_8)));
      assertThat(decider.decide(Office.AGENT, request).id()).isEqualTo(row.seq());
    }
    office.assertConsistent();
  }

  @Test
  void aRehearsalSaysWhichItCouldNotReplay() {
    String text = "x".repeat(20 * KIB);
    long cut = office.decide(request("strict", text)).id();
    office.decide(request("strict", "short").rationale(text));
    List<Decision> notReplayed = new ArrayList<>();
    assertThat(decider.versions().rehearse(PolicySet.parse(POLICIES), one -> {}, notReplayed::add))
        .isOne();
    assertThat(notReplayed).extracting(Decision::id).containsExactly(cut);
  }

  @ParameterizedTest
  @ValueSource(strings = {"observe", "act", "ask"})
  void whatIsKeptWholeIsBoundedByTheRateLimit(String type) {
    ActionRequest.Builder large = request(type, "\u007f".repeat(500 * KIB));
    assertThat(row(office.decide(large)).has("cut")).isFalse();
    Duration wait = exhaust(() -> office.decide(large));
    assertThat(stored()).isBetween(12L * KIB * KIB, 16L * KIB * KIB);
    assertThat(decider.decide(Caller.named("other"), request(type, "").build()).id()).isPositive();
    office.now = office.now.plus(wait);
    assertThat(office.decide(large).id()).isPositive();
  }

  @Test
  void aBurstOfOrdinaryCallsPassesAndStoresNoMoreThanItIsCharged() {
    IntStream.range(0, 1000)
        .parallel()
        .forEach(
            i -> office.report(office.decide(request("act", "hello")), Report.Outcome.SUCCESS));
    assertThat(stored()).isLessThan(1000 * 3 * KIB);
  }

  @Test
  void pastTheLimitAdminsRepeatsCancelsAndShortReportsStillWork() {
    try (Decider tight = office.node().rateLimit(KIB).sqlite(office.file())) {
      ActionRequest first = request("act", "").id(UUID.randomUUID()).build();
      Report done = Report.of(tight.decide(Office.AGENT, first).id(), Report.Outcome.SUCCESS);
      long approved = tight.decide(Office.AGENT, request("ask", "").build()).id();
      long cancelled = tight.decide(Office.AGENT, request("ask", "").build()).id();
      exhaust(() -> tight.decide(Office.AGENT, request("strict", "").build()));
      long before = stored();
      exhaust(() -> tight.report(Office.AGENT, done.withError("x".repeat(3 * KIB))));
      exhaust(() -> tight.report(Office.AGENT, done.withPayload(Map.of("a", "x".repeat(3 * KIB)))));
      assertThat(stored()).isEqualTo(before);

      assertThat(tight.decide(Office.AGENT, first).kind()).isEqualTo(Decision.Kind.PENDING);
      assertThat(tight.report(Office.AGENT, done).kind()).isEqualTo(Decision.Kind.EXECUTED);
      tight.approvals().cancel(Office.AGENT, cancelled);
      assertThat(tight.approvals().approve(approved, "ada").kind())
          .isEqualTo(Decision.Kind.PERMITTED);
      tight.setKillSwitch(true, "ada");
      assertThat(tight.killSwitch()).isTrue();
    }
  }

  @Test
  void theLimitDrainsAfterTheClockStepsBack() {
    try (Decider tight = office.node().rateLimit(KIB).sqlite(office.file())) {
      Runnable call = () -> tight.decide(Office.AGENT, request("strict", "").build());
      exhaust(call);
      office.now = office.now.minus(Duration.ofDays(400));
      office.now = office.now.plus(exhaust(call));
      call.run();
      assertThat(exhaust(call)).isPositive();
    }
  }

  @Test
  void anExecutorRecordsTheOutcomeOfAResultThatIsPastTheLimit() {
    try (Decider tight = office.node().rateLimit(KIB).sqlite(office.file())) {
      Decision done =
          ActionExecutor.of(tight, Duration.ofMinutes(1))
              .with("act", request -> Map.of("text", "x".repeat(20 * KIB)))
              .execute(Office.AGENT, request("act", "").build());
      assertThat(done.kind()).isEqualTo(Decision.Kind.EXECUTED);
      assertThat(done.error().orElseThrow()).contains("rate limit");
    }
  }
}
