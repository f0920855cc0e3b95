package dev.boundpermit.decider;

import dev.boundpermit.decider.internal.engine.DecisionAnswer;
import dev.boundpermit.decider.internal.engine.DecisionKinds;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.ledger.RequestedAction;
import java.time.Instant;

/** A past decision that other policies would have made otherwise. Immutable. */
public final class Divergence {
  private final LedgerRow row;
  private final Reason would;

  Divergence(LedgerRow row, Reason would) {
    this.row = row;
    this.would = would;
  }

  /** Returns what was decided. */
  public Decision actual() {
    return new Decision(DecisionAnswer.first(row, null, null));
  }

  /** Returns what was asked for. */
  public ActionRequest request() {
    return new ActionRequest(RequestedAction.recorded(row));
  }

  /** Returns when. */
  public Instant at() {
    return row.createdAt();
  }

  /** Returns what would have been decided. */
  public Decision.Kind wouldBe() {
    return DecisionKinds.of(would);
  }

  /** Returns why. */
  public Reason wouldBeReason() {
    return would;
  }
}
