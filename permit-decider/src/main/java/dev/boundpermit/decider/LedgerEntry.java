package dev.boundpermit.decider;

import dev.boundpermit.decider.internal.ledger.EnumCodes;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.store.DeciderTransaction;
import java.sql.SQLException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A row of the ledger, for a program that shows or indexes it. Its hash and its signature have not
 * been checked. Immutable.
 */
public final class LedgerEntry {
  /** What a row says has become of a permitted action. */
  public enum Ending {
    /** It is reported as carried out. */
    SUCCEEDED,
    /** It is reported as failed or not attempted, which by itself releases no money. */
    FAILED,
    /** Its report says that the outcome is not known. */
    UNKNOWN,
    /** No report came within the hour. */
    UNREPORTED,
    /** It had no effect, and its money was given back to the budgets. */
    RELEASED
  }

  private final LedgerRow row;
  private final @Nullable PastDecision decision;

  LedgerEntry(DeciderTransaction transaction, LedgerRow row) throws SQLException {
    this.row = row;
    decision = row.isDecision() ? new PastDecision(transaction, row) : null;
  }

  /** Returns its number, from 1. */
  public long id() {
    return row.seq();
  }

  /** Returns its hash, which covers every row before it too. */
  public String hash() {
    return row.string("hash");
  }

  /** Returns the decision, if the row is one. */
  public Optional<PastDecision> decision() {
    return Optional.ofNullable(decision);
  }

  /** Returns the id of the decision that it answers or ends, or 0. */
  public long about() {
    return row.number("parent_id");
  }

  /** Returns how that decision's action has ended, if the row says so. */
  public Optional<Ending> ending() {
    if (row.is(LedgerRow.Kind.EXEC_RESULT)) {
      return Optional.of(
          switch (EnumCodes.constant(Report.Outcome.class, row.string("outcome"))) {
            case SUCCESS -> Ending.SUCCEEDED;
            case TIMEOUT -> Ending.UNKNOWN;
            case FAILURE, NOT_ATTEMPTED -> Ending.FAILED;
          });
    } else if (row.is(LedgerRow.Kind.RESERVATION_RELEASED)) {
      return Optional.of(Ending.RELEASED);
    }
    return row.is(LedgerRow.Kind.RESERVATION_SETTLED)
        ? Optional.of(Ending.UNREPORTED)
        : Optional.empty();
  }
}
