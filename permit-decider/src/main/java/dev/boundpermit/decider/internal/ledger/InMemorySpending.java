package dev.boundpermit.decider.internal.ledger;

import java.math.BigDecimal;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Spending that is counted in memory. */
public final class InMemorySpending implements Spending {
  /** One counter in one day or month. */
  public record Key(String name, String period) {}

  private final Map<Key, BigDecimal> totals = new HashMap<>();

  @Override
  public BigDecimal total(String name, String period) {
    return totals.getOrDefault(new Key(name, period), BigDecimal.ZERO);
  }

  @Override
  public void set(String name, String period, BigDecimal total) {
    totals.put(new Key(name, period), total);
  }

  @Override
  public List<String> names() {
    return totals.keySet().stream().map(Key::name).distinct().toList();
  }

  public Map<Key, BigDecimal> all() {
    return Collections.unmodifiableMap(totals);
  }
}
