package dev.boundpermit.decider.internal.ledger;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** Spending that is counted in memory. */
public final class InMemorySpending implements Spending {
  private record Key(String name, String period) {}

  private final NavigableMap<Key, Counter> counters =
      new TreeMap<>(Comparator.comparing(Key::name).thenComparing(Key::period));

  @Override
  public Optional<Counter> find(String name, String period) {
    return Optional.ofNullable(counters.get(new Key(name, period)));
  }

  @Override
  public void put(Counter counter) {
    counters.put(new Key(counter.name(), counter.period()), counter);
  }

  @Override
  public List<Counter> inPeriod(String period) {
    return counters.values().stream().filter(counter -> counter.period().equals(period)).toList();
  }

  @Override
  public List<Counter> between(String name, Instant after, Instant through, int most) {
    List<Counter> found = new ArrayList<>();
    for (Counter counter :
        counters
            .subMap(
                new Key(name, RollingCounter.period(after)),
                false,
                new Key(name, RollingCounter.period(through)),
                true)
            .values()) {
      if (found.size() == most) {
        break;
      }
      found.add(counter);
    }
    return found;
  }

  /** Forgets the counters that have expired by this time. */
  public void purge(Instant horizon) {
    long millis = horizon.toEpochMilli();
    counters.values().removeIf(counter -> counter.expiresAt() <= millis);
  }

  public Collection<Counter> all() {
    return Collections.unmodifiableCollection(counters.values());
  }
}
