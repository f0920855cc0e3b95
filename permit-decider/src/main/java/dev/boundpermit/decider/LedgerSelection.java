package dev.boundpermit.decider;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.decider.internal.ledger.RowFilter;
import java.time.Instant;

/**
 * Which rows to export. An approval, a report or a release is selected by the caller and the action
 * type of its decision, and by its own time. Immutable.
 */
public final class LedgerSelection {
  final RowFilter filter;

  private LedgerSelection(RowFilter filter) {
    if (filter.since() != null
        && filter.until() != null
        && !filter.since().isBefore(filter.until())) {
      throw new FormatException("the selection's start must be before its end");
    }
    this.filter = filter;
  }

  /** Returns the selection of every row. */
  public static LedgerSelection all() {
    return new LedgerSelection(RowFilter.ALL);
  }

  /** Leaves out the rows from before this time. */
  public LedgerSelection since(Instant time) {
    return new LedgerSelection(new RowFilter(time, filter.until(), filter.caller(), filter.type()));
  }

  /** Leaves out the rows from this time on. */
  public LedgerSelection until(Instant time) {
    return new LedgerSelection(new RowFilter(filter.since(), time, filter.caller(), filter.type()));
  }

  /** Leaves only the rows of this caller's decisions. */
  public LedgerSelection caller(String name) {
    return new LedgerSelection(new RowFilter(filter.since(), filter.until(), name, filter.type()));
  }

  /** Leaves only the rows of decisions on this action type. */
  public LedgerSelection actionType(String type) {
    return new LedgerSelection(
        new RowFilter(filter.since(), filter.until(), filter.caller(), type));
  }
}
