package dev.boundpermit.decider.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Approval;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.DeciderException;
import dev.boundpermit.decider.DeciderFixture;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.decider.Reason;
import dev.boundpermit.decider.Report;
import dev.boundpermit.decider.internal.ledger.InMemorySpending;
import dev.boundpermit.decider.internal.store.ClockStep;
import dev.boundpermit.decider.internal.store.DeciderTransaction;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Tag;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

@Tag("once")
class DeciderPropertiesTest {
  private static final List<Reason> ROWS =
      List.of(
          Reason.MALFORMED,
          Reason.DEFAULT_DENY,
          Reason.KILL_SWITCH,
          Reason.OBSERVE,
          Reason.BOUNDS,
          Reason.PRESENT_BOUND,
          Reason.KILL_SWITCH,
          Reason.TIER_CONFIRM,
          Reason.DRY_RUN,
          Reason.COST_UNKNOWN,
          Reason.RATE_EXHAUSTED,
          Reason.PASSED);

  /** Makes any set of the table's rows apply at once. */
  @Property(seed = "8", tries = 1500)
  void theFirstRowThatAppliesDecides(
      @ForAll @Size(max = 5) Set<@IntRange(min = 1, max = 11) Integer> rows) throws SQLException {
    boolean approved = rows.contains(3);
    String policies =
        DeciderFixture.with(
                "present_bound: here",
                "param_effects: [{param: to, add_effects: [x], url: {hosts: [a.example]}}]")
            .replace("money: {min_tier: 1}", "money: {min_tier: 1}\n  x: {}")
            .replace("tier: 2", "tier: " + (rows.contains(4) ? 0 : rows.contains(8) ? 3 : 2))
            .replace("dry_run: false", "dry_run: " + rows.contains(9))
            .replace("daily_rate: 5", "daily_rate: " + (rows.contains(11) ? 0 : 5));
    ActionRequest request =
        ActionRequest.builder(rows.contains(2) && !rows.contains(1) ? "other" : "pay")
            .params(
                Map.of(
                    "amount",
                    rows.contains(5) ? -9 : rows.contains(10) ? -1 : 1,
                    "to",
                    rows.contains(1) ? "no url" : "https://b.example"))
            .audience(rows.contains(6) ? "there" : "here")
            .build();
    PolicyResult result =
        new PolicyEvaluator(
                DeciderFixture.assess(PolicySet.parse(policies), request),
                new DecisionContext(
                    "agent",
                    List.of(),
                    Instant.EPOCH.atZone(ZoneOffset.UTC),
                    ClockStep.Last.NEVER,
                    approved ? Approval.State.GRANTED : null,
                    approved || rows.contains(7),
                    null,
                    true,
                    true),
                new InMemorySpending(),
                CheckLog.NONE)
            .evaluate();
    assertThat(result.reason())
        .isEqualTo(ROWS.get(rows.stream().min(Comparator.naturalOrder()).orElse(12) - 1));
    assertThat(result.reserved().isEmpty()).isEqualTo(!rows.isEmpty());
  }

  /** The test adds up the spending itself, from the answers alone. */
  @Property(seed = "8", tries = 25)
  void onlyAPermissionSpendsAndMoneyNeverPassesACap(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    String live = DeciderFixture.POLICIES.replace("daily_rate: 5", "daily_rate: 12");
    try (DeciderFixture fixture = new DeciderFixture(live)) {
      Map<Decision, BigDecimal> counted = new LinkedHashMap<>();
      Map<Decision, LocalDate> days = new HashMap<>();
      List<Decision> pending = new ArrayList<>();
      for (int step = 0; step < 60; step++) {
        int choice = random.nextInt(12);
        if (choice == 0) {
          fixture.now = fixture.now.plus(Duration.ofHours(random.nextInt(1, 200)));
          pending.clear();
        } else if (choice == 1) {
          boolean isDry = !fixture.decider.versions().current().equals(PolicySet.parse(live));
          fixture
              .decider
              .versions()
              .ratify(
                  PolicySet.parse(isDry ? live : live.replace("dry_run: false", "dry_run: true")),
                  "admin");
        } else if (choice < 5 && !pending.isEmpty()) {
          Decision reported = pending.remove(random.nextInt(pending.size()));
          Report.Outcome outcome =
              List.of(Report.Outcome.SUCCESS, Report.Outcome.TIMEOUT, Report.Outcome.NOT_ATTEMPTED)
                  .get(random.nextInt(3));
          fixture.report(reported, outcome);
          counted.compute(
              reported,
              (decision, amount) ->
                  outcome == Report.Outcome.NOT_ATTEMPTED ? BigDecimal.ZERO : amount);
        } else {
          BigDecimal amount =
              BigDecimal.valueOf(random.nextInt(-900, 9500), 2)
                  .divide(BigDecimal.valueOf(random.nextBoolean() ? 1 : 4));
          Decision decision = fixture.pay(amount);
          if (decision.kind() == Decision.Kind.PERMITTED) {
            counted.put(decision, amount);
            days.put(decision, LocalDate.ofInstant(fixture.now, ZoneOffset.UTC));
            pending.add(decision);
          }
        }
        assertThat(fixture.spent("pay.rate"))
            .isEqualByComparingTo(BigDecimal.valueOf(counted.size()));
        assertThat(fixture.spent("pay.eur_day"))
            .isEqualByComparingTo(
                counted.values().stream().reduce(BigDecimal.ZERO, BigDecimal::add));
        assertThat(sums(counted, days::get))
            .allMatch(sum -> sum.compareTo(BigDecimal.valueOf(100)) <= 0);
        assertThat(sums(counted, decision -> YearMonth.from(days.get(decision))))
            .allMatch(sum -> sum.compareTo(BigDecimal.valueOf(150)) <= 0);
      }
    }
  }

  /**
   * Whichever calls are refused, a ledger that only the decider has written always passes its
   * check.
   */
  @Property(seed = "8", tries = 25)
  void theTablesAndARehearsalAlwaysAgreeWithTheRows(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    String policies =
        DeciderFixture.with(DeciderFixture.STATUS_CHECKED)
            .replace("undo, tier: 1", "undo, tier: 3");
    try (DeciderFixture fixture = new DeciderFixture(policies)) {
      Decider decider = fixture.decider;
      for (int step = 0; step < 120; step++) {
        long id =
            Math.max(
                1,
                DeciderFixture.storeOf(decider).read(DeciderTransaction::head).count()
                    - random.nextInt(5));
        try {
          switch (random.nextInt(14)) {
            case 0 -> fixture.now = fixture.now.plusSeconds(random.nextInt(-4000, 4000));
            case 1 -> fixture.now = fixture.now.plus(Duration.ofHours(random.nextInt(-900, 900)));
            case 2 -> decider.setZone(ZoneOffset.ofHours(random.nextInt(-18, 19)), "ada");
            case 3 -> decider.setKillSwitch(random.nextInt(4) == 0, "ada");
            case 4 -> decider.approvals().grant(id, "ada");
            case 5 -> decider.approvals().deny(id, "ada");
            case 6 -> decider.approvals().cancel(DeciderFixture.AGENT, id);
            case 7 -> decider.forceRelease(id, "ada");
            case 8 ->
                decider.report(DeciderFixture.AGENT, Report.of(id, Report.Outcome.NOT_ATTEMPTED));
            case 9, 10, 11 -> fixture.decide(ActionRequest.builder("undo").approval(id));
            default -> fixture.pay(random.nextInt(60));
          }
        } catch (DeciderException e) {
          assertThat(e.kind())
              .isIn(DeciderException.Kind.CONFLICT, DeciderException.Kind.NOT_FOUND);
        }
      }
      fixture.assertConsistent();
      List<Decision> diverging = new ArrayList<>();
      decider.versions().rehearse(PolicySet.parse(policies), one -> diverging.add(one.actual()));
      assertThat(diverging).isEmpty();
    }
  }

  private static Collection<BigDecimal> sums(
      Map<Decision, BigDecimal> counted, Function<Decision, Object> period) {
    return counted.keySet().stream()
        .collect(Collectors.toMap(period, counted::get, BigDecimal::add))
        .values();
  }
}
