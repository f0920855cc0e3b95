package dev.boundpermit.decider.refunds;

import dev.boundpermit.decider.refunds.ModelComparison.Reached;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;
import net.jqwik.api.RandomDistribution;
import net.jqwik.api.Tag;
import net.jqwik.api.statistics.Statistics;
import net.jqwik.api.statistics.StatisticsReport;

/**
 * Runs random sequences of steps against a plain model of the manual. In each, no limit is passed
 * in any span of its window, nothing is permitted without enough grants, and the ledger verifies.
 */
@PropertyDefaults(edgeCases = EdgeCasesMode.NONE)
@StatisticsReport(onFailureOnly = true)
@Tag("once")
class RefundPropertiesTest {
  private static final Set<Reached> ALL_BUT_A_PURGE =
      EnumSet.complementOf(EnumSet.of(Reached.COUNTERS_PURGED));

  @Property(seed = "15", tries = 22)
  void whileTheClockGoesForwardsTheDeciderAnswersAsTheModelDoes(
      @ForAll("rules") RefundRules rules, @ForAll("forwards") List<Step> steps) throws IOException {
    try (ModelComparison comparison = new ModelComparison(rules)) {
      comparison.run(steps);
      demand(ALL_BUT_A_PURGE, comparison);
    }
  }

  @Property(seed = "15", tries = 44)
  void howeverTheClockMovesNothingIsPermittedThatTheModelForbids(
      @ForAll("rules") RefundRules rules, @ForAll("bothWays") List<Step> steps) throws IOException {
    try (ModelComparison comparison = new ModelComparison(rules)) {
      comparison.run(steps);
      demand(ALL_BUT_A_PURGE, comparison);
    }
  }

  @Property(seed = "15", tries = 8)
  void aRehearsalUnderUnchangedRulesDiffersNowhere(
      @ForAll("rules") RefundRules rules, @ForAll("underOneVersion") List<Step> steps)
      throws IOException {
    try (ModelComparison comparison = new ModelComparison(rules)) {
      comparison.run(steps);
      comparison.assertRehearsalAgrees();
    }
  }

  @Property(seed = "15", tries = 4)
  void aPurgeFreesNoBudget(
      @ForAll("rules") RefundRules rules, @ForAll("aroundAPurge") List<Step> steps)
      throws IOException {
    try (ModelComparison comparison = new ModelComparison(rules)) {
      comparison.run(steps);
      demand(Set.of(Reached.COUNTERS_PURGED), comparison);
    }
  }

  @Provide
  Arbitrary<RefundRules> rules() {
    return Steps.rules();
  }

  @Provide
  Arbitrary<List<Step>> forwards() {
    return sequence(Steps.forwards(), 100);
  }

  @Provide
  Arbitrary<List<Step>> bothWays() {
    return sequence(Steps.bothWays(), 120);
  }

  @Provide
  Arbitrary<List<Step>> underOneVersion() {
    return sequence(Steps.forwardsUnderOneVersion(), 100);
  }

  /** After the purge the clock first goes on forwards, and then back to before it. */
  @Provide
  Arbitrary<List<Step>> aroundAPurge() {
    return Combinators.combine(
            sequence(Steps.forwards(), 80),
            Arbitraries.of(3, 5, 29, 62).map(Duration::ofDays),
            sequence(Steps.forwards(), 30),
            sequence(Steps.bothWays(), 40))
        .as(
            (before, idle, after, last) -> {
              List<Step> steps = new ArrayList<>(before);
              steps.add(new Step.MoveClock(idle));
              steps.add(new Step.Purge());
              steps.addAll(after);
              steps.add(new Step.MoveClock(idle.negated()));
              steps.addAll(last);
              return steps;
            });
  }

  /** Sequences are long, and may still shrink to a few steps when one fails. */
  private static Arbitrary<List<Step>> sequence(Arbitrary<Step> steps, int most) {
    return steps.list().ofMaxSize(most).withSizeDistribution(RandomDistribution.uniform());
  }

  /** Fails the property unless some of its sequences come to each of these. */
  private static void demand(Set<Reached> wanted, ModelComparison comparison) {
    for (Reached what : wanted) {
      Statistics.label(what.name())
          .collect(comparison.reached.contains(what))
          .coverage(coverage -> coverage.check(true).count(count -> count > 0));
    }
  }
}
