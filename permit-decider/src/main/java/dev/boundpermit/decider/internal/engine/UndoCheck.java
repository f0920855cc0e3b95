package dev.boundpermit.decider.internal.engine;

import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.store.ClockStep;
import dev.boundpermit.decider.internal.store.DeciderFailure;
import dev.boundpermit.decider.internal.store.DeciderTransaction;
import dev.boundpermit.decider.internal.store.RequestTable;
import java.sql.SQLException;
import java.time.Instant;

/** Checks that a caller may undo an action. */
public record UndoCheck(DeciderTransaction transaction) {
  /**
   * Returns the action's row if this caller may undo it now, and throws otherwise. An earlier undo
   * whose outcome is unknown counts as done.
   */
  public LedgerRow undoable(long seq, String caller) throws SQLException {
    LedgerRow intent =
        transaction
            .find(seq)
            .filter(row -> row.is(LedgerRow.Kind.EXEC_INTENT) && row.caller().equals(caller))
            .orElseThrow(
                () -> DeciderFailure.notFound("this caller was permitted no action " + seq));
    RequestTable requests = new RequestTable(transaction);
    RequestTable.KnownRequest known = requests.of(intent);
    Instant until =
        intent
            .optional("undo_until")
            .map(Instant::parse)
            .orElseThrow(
                () ->
                    DeciderFailure.conflict(
                        "only an action at tier 1 that needed no approval can be undone, and only if its policy has a compensating_command"));
    if (!ClockStep.latestSince(transaction, seq).isBefore(until)) {
      throw DeciderFailure.conflict("the time to undo it ended at " + until);
    } else if (ClockStep.isDatedAhead(transaction, intent)) {
      throw DeciderFailure.conflict(
          "it is dated " + intent.createdAt() + ", ahead of the clock, so its age is unknown");
    } else if (!requests.succeeded(known)) {
      throw DeciderFailure.conflict("the action is not reported as a success");
    } else if (known.undo() != 0 && requests.of(transaction.row(known.undo())).release() == 0) {
      throw DeciderFailure.conflict(
          requests.succeeded(requests.of(transaction.row(known.undo())))
              ? "it was undone already, by action " + known.undo()
              : "action " + known.undo() + " may have undone it already: its outcome is in doubt");
    }
    return intent;
  }
}
