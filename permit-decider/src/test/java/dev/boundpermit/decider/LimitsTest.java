package dev.boundpermit.decider;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LimitsTest {
  private static final String NO_APPROVAL =
      RefundFixture.POLICIES.substring(0, RefundFixture.POLICIES.indexOf("    approval:"));
  private static final String ROLLING_MONEY =
      NO_APPROVAL.replace("window: day", "window: 10m").replace("calls: 3", "calls: 5000");

  private final RefundFixture team = new RefundFixture(NO_APPROVAL);
  private final Decider decider = team.decider;

  @AfterEach
  void close() throws IOException {
    team.close();
  }

  @Test
  void eachAgentHasItsOwnBudgetInEachCurrency() {
    assertThat(team.refund("a", "9999.99").reason()).isEqualTo(Reason.PASSED);
    Decision denied = team.refund("b", "0.02");

    assertThat(denied.reason()).isEqualTo(Reason.BUDGET_EXHAUSTED);
    assertThat(denied.budget().orElseThrow().toJson())
        .contains(
            "\"name\":\"payments.refund.agent-day\"",
            "\"dimension\":\"USD\"",
            "\"remaining\":\"0.01\"",
            "\"per\":{\"caller\":\"agent-1\"}",
            "\"window_resets_at\":\"2027-03-11T00:00:00Z\"");
    assertThat(decide(team.otherAgent, "b", 10_000, "USD").reason()).isEqualTo(Reason.PASSED);
    assertThat(decide(team.agent, "b", 1_500_000, "JPY").reason()).isEqualTo(Reason.PASSED);
    team.advance(Duration.ofHours(12));
    assertThat(team.refund("b", 10_000).reason()).isEqualTo(Reason.PASSED);
  }

  @ParameterizedTest
  @ValueSource(strings = {"EUR", "usd", "USD ", "", "calls"})
  void aCurrencyThatTheLimitDoesNotListIsDenied(String currency) {
    assertThat(decide(team.agent, "a", 1, currency).reason()).isEqualTo(Reason.COST_UNKNOWN);
  }

  @Test
  void aEuroCapTakesOnlyEuros() {
    team.ratify(
        NO_APPROVAL
            .replace("USD: ", "EUR: 500, USD: ")
            .replace("    limits:", "    caps: {eur_day: 100}\n    limits:"));

    assertThat(team.refund("a", 1).reason()).isEqualTo(Reason.COST_UNKNOWN);
    assertThat(decide(team.agent, "a", 100, "EUR").reason()).isEqualTo(Reason.PASSED);
    assertThat(decide(team.agent, "a", 1, "EUR").budget().orElseThrow().name())
        .isEqualTo("payments.refund.eur_day");
  }

  @Test
  void onlyTheCallersMayAskAndThatComesBeforeTheBounds() {
    ActionRequest.Builder outOfBounds = ActionRequest.builder("payments.refund");

    assertThat(
            decider
                .decide(team.add("sales-1", Role.DECIDE, "sales").caller(), outOfBounds.build())
                .reason())
        .isEqualTo(Reason.CALLER_NOT_ALLOWED);
    assertThat(decider.decide(Caller.named("stranger"), outOfBounds.build()).reason())
        .isEqualTo(Reason.CALLER_NOT_ALLOWED);
    assertThat(decider.decide(team.agent, outOfBounds.build()).reason()).isEqualTo(Reason.BOUNDS);
    team.ratify(NO_APPROVAL.replace("[support]", "[agent-2]"));
    assertThat(team.refund("a", 1).reason()).isEqualTo(Reason.CALLER_NOT_ALLOWED);
    assertThat(decide(team.otherAgent, "a", 1, "USD").reason()).isEqualTo(Reason.PASSED);
  }

  @Test
  void respellingACustomerGainsNothing() {
    for (List<Object> spellings :
        List.<List<Object>>of(
            List.of(7, "7", "+07", " \u0667 "),
            List.of(8, "8.0", "\ufeff8", "08.00"),
            List.of("Stra\u00dfe", "STRASSE", "\u00a0strasse\n", "\uff53tra\u200bsse"),
            List.of(
                "\u00e9".repeat(100),
                "\u00c9".repeat(100),
                "e\u0301".repeat(100),
                "E\u0301".repeat(100)))) {
      assertThat(spellings.stream().map(customer -> team.refund(customer, 1).reason()))
          .containsExactly(Reason.PASSED, Reason.PASSED, Reason.PASSED, Reason.RATE_EXHAUSTED);
    }
    assertThat(team.refund("-7", 1).reason()).isEqualTo(Reason.PASSED);
  }

  @Test
  void aValueThatIdentifiesNobodyIsDenied() {
    for (Object customer :
        List.of(7.5, true, " ", List.of("a"), Map.of("id", 1), "a".repeat(257))) {
      Decision denied = team.refund(customer, 1);
      assertThat(denied.reason()).isEqualTo(Reason.BOUNDS);
      assertThat(denied.detail()).contains("the limit \"customer\" counts by it");
    }
  }

  @Test
  void anEffectsLimitIsSharedAndItsValueHasNoTwin() {
    team.ratify(
        """
        policies:
          - &a {action_type: a, tier: 1, dry_run: false, no_undo: a read, effects: [mail], bounds: {strict_params: false}}
          - {<<: *a, action_type: b}
        effects:
          mail: {limits: [{name: once, per: [to], window: month, calls: 1}]}
        """);

    assertThat(ask("a", Map.of()).reason()).isEqualTo(Reason.BOUNDS);
    assertThat(ask("a", Map.of("to", "decoy", "To", "x")).reason()).isEqualTo(Reason.BOUNDS);
    Decision first = ask("a", Map.of("to", "x"));
    assertThat(first.reason()).isEqualTo(Reason.PASSED);
    assertThat(first.undoUntil()).isEmpty();
    assertThat(ask("b", Map.of("to", "x")).budget().orElseThrow().name())
        .isEqualTo("effect:mail.once");
  }

  @Test
  void aRollingLimitSaysWhenThereIsRoomAgain() {
    team.ratify(ROLLING_MONEY);
    Instant start = team.base.now;
    for (int amount : List.of(1000, 2000, 7000)) {
      team.refund("a", amount);
      team.advance(Duration.ofMinutes(1));
    }

    Instant room = team.refund("a", 2500).budget().orElseThrow().resetsAt();
    assertThat(room).isEqualTo(start.plus(Duration.ofMinutes(11)));
    assertThat(team.refund("a", 10_001).detail()).endsWith("this is more than it ever allows");
    team.base.now = room.minusMillis(1);
    assertThat(team.refund("a", 2500).reason()).isEqualTo(Reason.BUDGET_EXHAUSTED);
    team.base.now = room;
    assertThat(team.refund("a", 3000).reason()).isEqualTo(Reason.PASSED);
    assertThat(team.refund("a", "0.01").reason()).isEqualTo(Reason.BUDGET_EXHAUSTED);
  }

  @Test
  void aReleaseGivesBackMoneyThatIsStillInTheWindowAndNoCall() {
    team.ratify(ROLLING_MONEY.replace("calls: 5000", "calls: 1"));
    Decision old = team.refund("a", 4000);
    team.advance(Duration.ofMinutes(10));
    Decision recent = team.refund("b", 10_000);

    decider.release(old.id(), "admin");
    assertThat(team.refund("c", 1).reason()).isEqualTo(Reason.BUDGET_EXHAUSTED);
    decider.report(team.agent, Report.of(recent.id(), Report.Outcome.NOT_ATTEMPTED));
    assertThat(team.refund("b", 1).reason()).isEqualTo(Reason.RATE_EXHAUSTED);
    assertThat(team.refund("c", 10_000).reason()).isEqualTo(Reason.PASSED);
  }

  @Test
  void settingTheClockBackDoesNotReopenARollingLimitAndAJumpAheadDoesNotFreezeIt() {
    team.ratify(ROLLING_MONEY);
    team.advance(Duration.ofDays(9000));
    team.refund("a", 10_000);
    team.advance(Duration.ofDays(-9000));

    assertThat(team.refund("b", 1).reason()).isEqualTo(Reason.BUDGET_EXHAUSTED);
    team.advance(Duration.ofMinutes(10));
    assertThat(team.refund("b", 10_000).reason()).isEqualTo(Reason.PASSED);
    assertThat(team.refund("b", 1).reason()).isEqualTo(Reason.BUDGET_EXHAUSTED);
  }

  @Test
  void aLimitKeepsItsCountersWhileItsNamePerAndWindowStay() {
    team.refund("a", 1);
    team.refund("a", 1);
    String lowered = NO_APPROVAL.replace("calls: 3", "calls: 2");

    team.ratify(lowered.replace("30d", "720h").replace("per: [/customer]", "per: [customer]"));
    assertThat(team.refund("a", 1).reason()).isEqualTo(Reason.RATE_EXHAUSTED);
    for (String restarted :
        List.of(
            lowered.replace("30d", "31d"),
            lowered.replace("name: customer", "name: client"),
            lowered.replace("per: [/customer]", "per: [/customer, caller]"))) {
      team.ratify(restarted);
      assertThat(team.refund("a", 1).reason()).isEqualTo(Reason.PASSED);
    }
  }

  @Test
  void aChangeOfZoneCarriesTheDaysSpending() {
    Decision spent = team.refund("a", 10_000);
    decider.setZone(ZoneId.of("Pacific/Kiritimati"), "admin");

    assertThat(team.refund("b", 1).reason()).isEqualTo(Reason.BUDGET_EXHAUSTED);
    decider.release(spent.id(), "admin");
    assertThat(team.refund("b", 10_000).reason()).isEqualTo(Reason.PASSED);
  }

  @Test
  void anAgentSeesItsOwnBudgetsAndAnAdminSeesAll() {
    team.refund("Acme", 40);
    decide(team.otherAgent, "acme", 5, "JPY");

    assertThat(decider.budgets().of(team.agent).budgets().stream().map(LimitsTest::brief))
        .containsExactly("{caller=agent-1} 0 JPY", "{caller=agent-1} 40 USD");
    assertThat(decider.budgets().all().budgets().stream().map(LimitsTest::brief))
        .containsExactlyInAnyOrder(
            "{caller=agent-1} 40 USD", "{caller=agent-2} 5 JPY", "{/customer=acme} 2 calls");
    team.advance(Duration.ofDays(30));
    assertThat(decider.budgets().all().budgets()).isEmpty();
  }

  @Test
  void manyBudgetsComeInPagesAndArePurgedOnceTheyHaveExpired() {
    IntStream.range(0, 1100).parallel().forEach(customer -> team.refund(customer, 1));
    Budgets.Page first = decider.budgets().all();
    Budgets.Page second = decider.budgets().all(first.next().orElseThrow());
    assertThat(
            Stream.concat(first.budgets().stream(), second.budgets().stream())
                .map(LimitsTest::brief))
        .doesNotHaveDuplicates()
        .hasSize(1101);
    assertThat(second.next()).isEmpty();

    // The clock alone is not believed: the purge waits until a thousand rows bear the new time.
    Instant start = team.base.now;
    long early = team.refund(0, 1).id();
    team.advance(Duration.ofDays(63));
    team.refund("late", 1);
    assertThat(counters()).isEqualTo(2204);
    decider.settleOverdue();
    assertThat(counters()).isEqualTo(3);
    decider.release(early, "admin");
    team.base.assertConsistent();

    team.base.now = start;
    assertThat(team.refund(0, 1).reason()).isEqualTo(Reason.KILL_SWITCH);
  }

  @Test
  void aReleaseInTheMiddleOfAPurgeLeavesTheTablesConsistent() {
    team.ratify(ROLLING_MONEY);
    team.base.now = Instant.parse("2027-03-10T23:39:00Z");
    long expired = team.refund("a", 1).id();
    team.advance(Duration.ofMinutes(5));
    team.refund("a", 1);
    // The first entry expires before midnight, and the sum that includes it after.
    team.advance(Duration.ofDays(2));
    team.base
        .store()
        .write(
            transaction ->
                transaction.append(
                    LedgerRow.Kind.PURGE,
                    JsonValues.members("expired_by", "2027-03-11T00:00:00Z")));

    decider.release(expired, "admin");
    team.base.assertConsistent();
  }

  @Test
  void aBusyRollingWindowCountsExactlyAndAgreesWithTheLedger() {
    team.ratify(ROLLING_MONEY);
    List<Long> ids = new ArrayList<>();
    for (int i = 0; i < 280; i++) {
      team.advance(Duration.ofSeconds(1));
      ids.add(team.refund("a", 1).id());
    }
    decider.release(ids.get(200), "admin");
    team.advance(Duration.ofMinutes(10).minusSeconds(10));
    assertThat(team.refund("a", 10_000).budget().orElseThrow().consumed())
        .isEqualByComparingTo("10");
    assertThat(decider.budgets().all().budgets()).hasSize(2);
  }

  @Test
  void aChangedCounterIsFound() {
    team.refund("a", 1);
    String statement =
        "UPDATE boundpermit_limit_counter SET expires_at = expires_at + ? WHERE period = 'sum'";
    team.base.store().write(transaction -> transaction.change(statement, -1000));

    assertThat(LedgerVerifier.of(List.of()).verify(decider.ledger()).fault().orElseThrow())
        .contains("the counter \"limit:", "of \"sum\"");
    team.base.store().write(transaction -> transaction.change(statement, 1000));
  }

  @Test
  void aRehearsalKnowsTheGroupsAndCountsTheDraftsLimits() {
    team.refund("a", 1);
    Decision second = team.refund("A", 1);
    List<String> differences = new ArrayList<>();

    decider
        .versions()
        .rehearse(
            PolicySet.parse(NO_APPROVAL.replace("calls: 3", "calls: 1")),
            one -> differences.add(one.actual().id() + " " + one.wouldBeReason()));
    assertThat(differences).containsExactly(second.id() + " RATE_EXHAUSTED");
  }

  @Test
  void anExplanationSaysWhatEachCheckSawAndSpendsNothing() {
    IntStream.range(0, 3).forEach(i -> team.refund("a", 100));
    int rows = team.base.kinds().size();

    Explanation explained =
        decider.explain(team.agent, RefundFixture.request("a", 50, "USD").build());
    assertThat(explained.steps().stream().map(Explanation.Step::check))
        .containsExactlyElementsOf(EnumSet.complementOf(EnumSet.of(Check.TOOL)));
    assertThat(explained.steps().get(explained.steps().size() - 1).seen())
        .isEqualTo(
            "\"payments.refund.agent-day\" has 9700 of 10000 USD left for \"agent-1\", and this takes 50");
    assertThat(explained.decidedBy()).contains(Check.BUDGET);
    assertThat(explained.reason()).isEqualTo(Reason.RATE_EXHAUSTED);
    assertThat(
            decider.explain(team.agent, RefundFixture.request("b", 50, "USD").build()).decidedBy())
        .isEmpty();
    assertThat(team.base.kinds()).hasSize(rows);
  }

  private long counters() {
    return team.base
        .store()
        .read(
            transaction ->
                transaction
                    .sql()
                    .first("SELECT count(*) FROM boundpermit_limit_counter", row -> row.getLong(1))
                    .orElseThrow());
  }

  private static String brief(Budget budget) {
    return budget.per() + " " + budget.consumed() + ' ' + budget.dimension();
  }

  private Decision ask(String type, Map<String, Object> params) {
    return decider.decide(team.agent, ActionRequest.builder(type).params(params).build());
  }

  @CanIgnoreReturnValue
  private Decision decide(Caller caller, Object customer, Object value, String currency) {
    return decider.decide(caller, RefundFixture.request(customer, value, currency).build());
  }
}
