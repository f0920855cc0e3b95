package dev.boundpermit.server.studio.store;

import static dev.boundpermit.server.studio.StudioFixture.AGENT;
import static dev.boundpermit.server.studio.StudioFixture.OPERATOR;
import static dev.boundpermit.server.studio.StudioFixture.POLICIES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.Report;
import dev.boundpermit.server.studio.StudioFixture;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DecisionIndexTest {
  private static final LocalDate DAY = LocalDate.parse("2027-03-10");

  @TempDir Path folder;
  private StudioFixture studio;

  @BeforeEach
  void open() {
    studio = new StudioFixture(folder);
    studio.ratify(POLICIES);
  }

  @AfterEach
  void close() {
    studio.close();
  }

  private DecisionIndex index() {
    return indexOf(studio.decider);
  }

  private DecisionIndex indexOf(Decider decider) {
    try (IndexFollower follower = new IndexFollower(decider, studio.database)) {
      assertThat(follower.catchUp()).isZero();
    }
    return new DecisionIndex(studio.database);
  }

  private static BigDecimal spent(DecisionIndex index, LocalDate day) {
    return index.days(day, day).stream()
        .map(DayTotal::spent)
        .reduce(BigDecimal.ZERO, BigDecimal::add);
  }

  @Test
  void aDayCountsEachVerdictAndOnlyPermittedMoney() {
    studio.pay("60.10");
    studio.pay(60);
    long proposal = studio.ask(AGENT, "ask", Map.of()).id();
    studio.decider.decide(AGENT, ActionRequest.builder("ask").approval(proposal).build());

    assertThat(index().days(DAY, DAY))
        .containsExactlyInAnyOrder(
            new DayTotal(DAY, "agent", "USD", 1, 0, 0, new BigDecimal("60.10")),
            new DayTotal(DAY, "agent", "", 0, 1, 1, BigDecimal.ZERO));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aReleaseTakesTheMoneyOffTheDayOnWhichItWasPermitted(boolean isIndexedBetween) {
    long lost = studio.pay(60).id();
    long paid = studio.pay(5).id();
    studio.decider.report(AGENT, Report.of(paid, Report.Outcome.SUCCESS));
    studio.now = studio.now.plus(Duration.ofDays(1));
    studio.pay(1);
    if (isIndexedBetween) {
      assertThat(index().find(lost).orElseThrow().outcome())
          .isEqualTo(IndexedDecision.Outcome.UNREPORTED);
    }

    studio.decider.release(lost, OPERATOR, false);

    assertThat(spent(index(), DAY)).isEqualByComparingTo("5");
    assertThat(spent(index(), DAY.plusDays(1))).isEqualByComparingTo("1");
    assertThat(index().find(lost).orElseThrow().outcome())
        .isEqualTo(IndexedDecision.Outcome.RELEASED);
    assertThat(index().find(paid).orElseThrow().outcome())
        .isEqualTo(IndexedDecision.Outcome.SUCCEEDED);
  }

  @Test
  void aChangeOfZoneCountsTheDaysAgain() {
    studio.pay(60);
    assertThat(spent(index(), DAY)).isEqualByComparingTo("60");

    studio.decider.setZone(ZoneId.of("Pacific/Auckland"), OPERATOR);

    assertThat(spent(index(), DAY)).isZero();
    assertThat(spent(index(), DAY.plusDays(1))).isEqualByComparingTo("60");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void aLedgerWithOtherRowsIsIndexedAgain(int payments, @TempDir Path other) {
    studio.pay(30);
    studio.pay(30);
    assertThat(spent(index(), DAY)).isEqualByComparingTo("60");

    try (StudioFixture restored = new StudioFixture(other)) {
      restored.ratify(POLICIES);
      IntStream.range(0, payments).forEach(i -> restored.pay(1));

      assertThat(spent(indexOf(restored.decider), DAY))
          .isEqualByComparingTo(BigDecimal.valueOf(payments));
    }
  }

  @Test
  void oneDecisionThatIsDatedAheadHidesNoOthersFromAFilter() {
    Instant noon = studio.now;
    long first = studio.pay(1).id();
    studio.now = noon.plus(Duration.ofDays(400));
    studio.pay(1);
    studio.now = noon.plusSeconds(1);
    long last = studio.pay(1).id();

    assertThat(index().latest(Map.of(), noon, noon.plusSeconds(60), Long.MAX_VALUE, 9))
        .extracting(IndexedDecision::id)
        .containsExactly(last, first);
  }

  @Test
  void anUndeclaredTypeIsCountedAndFoundHoweverOddItIs() {
    String type = "a\u202e" + "b".repeat(5000);
    studio.ask(AGENT, type, Map.of());
    long last = studio.ask(AGENT, type, Map.of()).id();

    DecisionIndex.Undeclared found = index().undeclared(9).get(0);

    assertThat(found.requests()).isEqualTo(2);
    assertThat(found.actionType()).startsWith("a\\u202eb").hasSize(200);
    assertThat(
            index()
                .latest(
                    Map.of(DecisionIndex.Column.ACTION_TYPE, found.actionType()),
                    Long.MAX_VALUE,
                    1))
        .extracting(IndexedDecision::id)
        .containsExactly(last);
  }

  @Test
  void anEqualActionIsFoundOnlyIfItWasPermitted() {
    long permitted = studio.pay(60).id();
    studio.pay(7);
    long denied = studio.pay(new BigDecimal("60.0")).id();

    assertThat(
            index()
                .permittedLike(
                    studio.decider.ledger().entry(denied).orElseThrow().decision().orElseThrow(),
                    9))
        .extracting(IndexedDecision::id)
        .containsExactly(permitted);
  }
}
