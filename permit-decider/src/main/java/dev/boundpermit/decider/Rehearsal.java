package dev.boundpermit.decider;

import dev.boundpermit.decider.internal.policy.Rules;
import java.sql.SQLException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/** The ledger's requests, decided again in memory. Approvals and reports stay as they were. */
final class Rehearsal {
  private final Rules rules;
  private final Consumer<Divergence> otherwise;
  private final Consumer<Decision> notReplayed;
  private final Totals totals = new Totals();

  /** Holds are kept only for intents that a later row releases. */
  private final Map<Long, List<Spending.Hold>> toRelease = new HashMap<>();

  private ZoneId zone = ZoneOffset.UTC;
  private List<ClockStep.LaterDay> laterDays = List.of();
  private long decisions;

  Rehearsal(Rules rules, Consumer<Divergence> otherwise, Consumer<Decision> notReplayed) {
    this.rules = rules;
    this.otherwise = otherwise;
    this.notReplayed = notReplayed;
  }

  /** Returns how many decisions were replayed. */
  long run(Pages pages) {
    pages
        .rows(Row.Kind.RESERVATION_RELEASED)
        .forEach(row -> toRelease.put(row.number("parent_id"), List.of()));
    try {
      for (Row row : pages.rows(null)) {
        follow(row);
      }
    } catch (SQLException e) {
      throw new IllegalStateException("totals in memory cannot fail", e);
    }
    return decisions;
  }

  private void follow(Row row) throws SQLException {
    if (row.is(Row.Kind.RESERVATION_RELEASED)) {
      totals.release(
          Objects.requireNonNullElse(toRelease.remove(row.number("parent_id")), List.of()));
    } else if (row.is(Row.Kind.ZONE)) {
      ZoneChange change = ZoneChange.recorded(row, zone);
      change.carry(totals);
      toRelease.replaceAll((intent, holds) -> change.moved(holds));
      zone = change.to();
    } else if (row.is(Row.Kind.CLOCK_STEP)) {
      laterDays = ClockStep.laterDays(row);
    } else if (row.isDecision() && !CallerText.canReplay(row)) {
      notReplayed.accept(Decision.first(row, null, null));
    } else if (row.isDecision()) {
      decisions++;
      Ruling ruling =
          Order.rule(
              Assessment.of(rules, ActionRequest.recorded(row).build()),
              Circumstances.recorded(row, zone, laterDays),
              totals);
      totals.reserve(ruling.holds());
      toRelease.replace(row.seq(), ruling.holds());
      if (ruling.reason() != row.reason()) {
        otherwise.accept(new Divergence(row, ruling.reason()));
      }
    }
  }
}
