package dev.boundpermit.decider;

import dev.boundpermit.decider.internal.policy.Rules;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** The ledger's requests, decided again in memory. Approvals and reports stay as they were. */
final class Rehearsal implements Spending {
  private final Books books;
  private final Rules rules;
  private final Consumer<Divergence> otherwise;
  private final Map<List<String>, BigDecimal> totals = new HashMap<>();

  /** Holds are kept only for intents that a later row releases. */
  private final Map<Long, List<Hold>> toRelease = new HashMap<>();

  Rehearsal(Books books, Rules rules, Consumer<Divergence> otherwise) {
    this.books = books;
    this.rules = rules;
    this.otherwise = otherwise;
  }

  long run() {
    ZoneId zone = ZoneOffset.UTC;
    Pages pages = new Pages(books);
    pages
        .rows(Row.Kind.RESERVATION_RELEASED)
        .forEach(row -> toRelease.put(row.number("parent_id"), List.of()));
    long decisions = 0;
    try {
      for (Row row : pages.rows(null)) {
        if (row.is(Row.Kind.RESERVATION_RELEASED)) {
          release(toRelease.getOrDefault(row.number("parent_id"), List.of()));
        } else if (row.is(Row.Kind.ZONE)) {
          ZoneChange change =
              new ZoneChange(
                  row.fields().instant("created_at"), zone, ZoneId.of(row.string("zone")));
          change.carry(
              this, totals.keySet().stream().map(counter -> counter.get(0)).distinct().toList());
          zone = change.to();
        } else if (row.is(Row.Kind.DECISION) || row.is(Row.Kind.EXEC_INTENT)) {
          decisions++;
          Ruling ruling =
              Order.rule(
                  Assessment.of(rules, ActionRequest.recorded(row).build()),
                  Circumstances.recorded(row, zone),
                  this);
          reserve(ruling.holds());
          toRelease.replace(row.seq(), ruling.holds());
          if (ruling.reason() != row.reason()) {
            otherwise.accept(new Divergence(row, ruling.reason()));
          }
        }
      }
    } catch (SQLException e) {
      throw new IllegalStateException("totals in memory cannot fail", e);
    }
    return decisions;
  }

  @Override
  public BigDecimal total(String name, String period) {
    return totals.getOrDefault(List.of(name, period), BigDecimal.ZERO);
  }

  @Override
  public void set(String name, String period, BigDecimal total) {
    totals.put(List.of(name, period), total);
  }
}
