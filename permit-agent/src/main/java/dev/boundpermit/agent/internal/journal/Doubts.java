package dev.boundpermit.agent.internal.journal;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.agent.Outcome;
import dev.boundpermit.core.internal.text.FormatException;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Set;

/** What an operator can do about a call in doubt, of any scope. */
public final class Doubts {
  private Doubts() {}

  public static boolean forget(CallTable.Rows rows, String id) throws SQLException {
    rows.delete(id, inDoubt(rows, id).owner());
    return true;
  }

  /** Ends the call as the operator says. Only a report that is still owed is left to do. */
  public static boolean settle(CallTable.Rows rows, String id, boolean wasDone, Instant now)
      throws SQLException {
    CallRow row = inDoubt(rows, id);
    CallRecord call = row.read();
    call.end(
        Ending.of(
            wasDone ? Outcome.Kind.DONE : Outcome.Kind.NOT_DONE,
            "settled",
            "an operator has found that out"));
    call.tasks.retainAll(Set.of(CallRecord.Task.REPORT));
    call.request = null;
    call.owner = null;
    call.dueAt = call.tasks.isEmpty() ? null : now;
    return rows.replace(CallRow.of(call, now), row.owner());
  }

  private static CallRow inDoubt(CallTable.Rows rows, String id) throws SQLException {
    CallRow row =
        rows.byId(id)
            .orElseThrow(() -> new FormatException("the journal has no call " + quote(id)));
    if (!row.read().isInDoubt()) {
      throw new FormatException("the call " + quote(id) + " is not in doubt");
    } else if (row.owner() != null && Owners.isProcessAlive(row.owner())) {
      throw new FormatException("an agent is working on that call now; try again in a moment");
    }
    return row;
  }
}
