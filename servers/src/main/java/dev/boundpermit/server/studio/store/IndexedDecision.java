package dev.boundpermit.server.studio.store;

import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.decider.Amount;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.Reason;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A decision as the index has it. Its texts are shortened.
 *
 * @param outcome null unless the action was permitted
 */
public record IndexedDecision(
    long id,
    Instant at,
    String caller,
    String actionType,
    Decision.Kind verdict,
    Reason reason,
    @Nullable Amount cost,
    @Nullable Outcome outcome) {
  /** What has become of a permitted action. */
  public enum Outcome {
    AWAITED,
    SUCCEEDED,
    FAILED,
    UNKNOWN,
    UNREPORTED,
    RELEASED
  }

  static final String COLUMNS =
      "id, decided_at, caller, action_type, verdict, reason, amount, currency, outcome";

  private static final int LONGEST_TEXT = 200;

  /** Returns an agent's text as it is stored, which any database can hold and index. */
  static String stored(String text) {
    String shown = Text.printable(text);
    return shown.length() <= LONGEST_TEXT ? shown : shown.substring(0, LONGEST_TEXT - 1) + '\u2026';
  }

  static IndexedDecision read(ResultSet row) throws SQLException {
    return new IndexedDecision(
        row.getLong(1),
        Instant.ofEpochMilli(row.getLong(2)),
        row.getString(3),
        row.getString(4),
        Decision.Kind.valueOf(row.getString(5)),
        Reason.valueOf(row.getString(6)),
        row.getString(7).isEmpty()
            ? null
            : new Amount(new BigDecimal(row.getString(7)), row.getString(8)),
        row.getString(9).isEmpty() ? null : Outcome.valueOf(row.getString(9)));
  }
}
