package dev.boundpermit.decider;

import dev.boundpermit.decider.internal.engine.DecisionAnswer;
import dev.boundpermit.decider.internal.engine.DecisionKinds;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.ledger.RequestedAction;
import java.time.Instant;

/**
 * A past decision that would have been different under other policies. {@link Versions} finds these
 * in a rehearsal. Immutable.
 */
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

  /** Returns the name of the caller who asked. */
  public String caller() {
    return row.caller();
  }

  /** Returns when it was decided. */
  public Instant at() {
    return row.createdAt();
  }

  /** Returns what would have been decided. */
  public Decision.Kind wouldBe() {
    return DecisionKinds.of(would);
  }

  /** Returns the reason that the other policies would have given. */
  public Reason wouldBeReason() {
    return would;
  }
}
