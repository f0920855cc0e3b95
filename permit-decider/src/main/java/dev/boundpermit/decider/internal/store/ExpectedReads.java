package dev.boundpermit.decider.internal.store;

import dev.boundpermit.decider.internal.ledger.Counter;
import dev.boundpermit.decider.internal.ledger.RequestedAction;
import dev.boundpermit.decider.internal.ledger.ReservedAmount;
import dev.boundpermit.decider.internal.ledger.RollingCounter;
import dev.boundpermit.decider.internal.ledger.Spending;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What a call will probably read, so that it can be fetched with the lock, in one round trip. A
 * wrong guess costs only time. Not thread-safe while it is being filled.
 */
public final class ExpectedReads {
  /** A call is decided up to about this long after it said what it expects. */
  private static final Duration WAIT = Duration.ofMillis(250);

  /**
   * Some entries of a rolling counter, by their periods.
   *
   * @param after counts only if the counter has no sum. They otherwise start with the sum's window
   */
  record Range(Duration span, String after, String through) {
    Range joined(Range other) {
      return new Range(
          span,
          Collections.min(List.of(after, other.after)),
          Collections.max(List.of(through, other.through)));
    }
  }

  final Set<String> requests = new HashSet<>();
  final Set<String> requestStarts = new HashSet<>();
  final Set<List<String>> counters = new HashSet<>();

  /** By the name of the counter. */
  final Map<String, Range> ranges = new HashMap<>();

  final Set<Long> intents = new HashSet<>();
  final Set<Long> rows = new HashSet<>();

  /** Returns what the report of an intent reads. */
  public static ExpectedReads ofReport(long intent) {
    ExpectedReads reads = new ExpectedReads();
    reads.intents.add(intent);
    reads.rows.add(intent);
    return reads;
  }

  /** Returns what a decision reads, apart from {@link #notingCounters its counters}. */
  public static ExpectedReads ofDecision(RequestedAction request) {
    ExpectedReads reads = new ExpectedReads();
    reads.requests.add(request.id().toString());
    if (request.hasKeyedId()) {
      reads.requestStarts.add(RequestTable.startOf(request.id().toString()));
    }
    return reads;
  }

  /** Returns counters that are all empty, and adds each that is looked up to these reads. */
  public Spending notingCounters() {
    return new Spending() {
      @Override
      public Optional<Counter> find(String name, String period) {
        counters.add(List.of(name, period));
        return Optional.empty();
      }

      @Override
      public void put(Counter counter) {}

      @Override
      public List<Counter> inPeriod(String period) {
        return List.of();
      }

      @Override
      public List<Counter> between(String name, Instant after, Instant through, int most) {
        return List.of();
      }
    };
  }

  /** Adds the entries that will have left the rolling windows of these amounts. */
  public void addWindowsOf(List<ReservedAmount> amounts) {
    for (ReservedAmount amount : amounts) {
      ReservedAmount.Rolling rolling = amount.rolling();
      if (rolling != null) {
        Duration span = rolling.span();
        Instant latest = rolling.at().plus(WAIT);
        ranges.put(amount.name(), new Range(span, "", RollingCounter.period(latest.minus(span))));
        // A second amount in one millisecond looks for a subtotal that includes the first.
        ranges.put(
            RollingCounter.nameOfSubtotals(amount.name()),
            new Range(
                span,
                RollingCounter.period(rolling.at().minusMillis(1)),
                RollingCounter.period(latest.plus(span))));
      }
    }
  }

  void addAll(ExpectedReads other) {
    requests.addAll(other.requests);
    requestStarts.addAll(other.requestStarts);
    counters.addAll(other.counters);
    other.ranges.forEach((name, range) -> ranges.merge(name, range, Range::joined));
    intents.addAll(other.intents);
    rows.addAll(other.rows);
  }
}
