package dev.boundpermit.decider.internal.store;

import dev.boundpermit.decider.internal.ledger.Spending;
import dev.boundpermit.decider.internal.policy.Amounts;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The table of what is spent or reserved under each cap. An instance caches what it reads, so use
 * it within one transaction.
 */
public final class CounterTable implements Spending {
  private final DeciderTransaction transaction;
  private final Map<List<String>, BigDecimal> read = new HashMap<>();

  public CounterTable(DeciderTransaction transaction) {
    this.transaction = transaction;
  }

  @Override
  public BigDecimal total(String name, String period) throws SQLException {
    BigDecimal total = read.get(List.of(name, period));
    if (total == null) {
      total =
          transaction
              .sql()
              .first(
                  "SELECT total FROM boundpermit_counter WHERE name = ? AND period = ?",
                  row -> new BigDecimal(row.getString(1)),
                  name,
                  period)
              .orElse(BigDecimal.ZERO);
      read.put(List.of(name, period), total);
    }
    return total;
  }

  @Override
  public List<String> names() throws SQLException {
    return transaction
        .sql()
        .list("SELECT DISTINCT name FROM boundpermit_counter", row -> row.getString(1));
  }

  @Override
  public void set(String name, String period, BigDecimal total) throws SQLException {
    transaction.change(
        "INSERT INTO boundpermit_counter VALUES (?, ?, ?) ON CONFLICT (name, period) DO UPDATE SET total = excluded.total",
        name,
        period,
        Amounts.text(total));
    read.put(List.of(name, period), total);
  }
}
