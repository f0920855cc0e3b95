package dev.boundpermit.decider;

import java.time.Instant;

/** A past decision that other policies would have made otherwise. Immutable. */
public final class Divergence {
  private final Row row;
  private final Reason would;

  Divergence(Row row, Reason would) {
    this.row = row;
    this.would = would;
  }

  /** Returns what was decided. */
  public Decision actual() {
    return Decision.first(row, null, null);
  }

  /** Returns what was asked for. */
  public ActionRequest request() {
    return actual().request();
  }

  /** Returns when. */
  public Instant at() {
    return row.createdAt();
  }

  /** Returns what would have been decided. */
  public Decision.Kind wouldBe() {
    return would.leadsTo;
  }

  /** Returns why. */
  public Reason wouldBeReason() {
    return would;
  }
}
