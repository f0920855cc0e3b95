package dev.boundpermit.decider.internal.store;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.ledger.ReservedAmount;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Deletes the counters of limits once they have expired. There is one for each customer, so they
 * would otherwise fill the database.
 *
 * <p>A row of the ledger first moves the <em>horizon</em>, the time by which a counter must have
 * expired to be deleted. That happens at most once a day. The counters are then deleted in small
 * batches. If the clock ever steps back behind the horizon, decisions would need counters that are
 * gone, so the kill switch is turned on.
 */
public record CounterPurge(DeciderTransaction transaction) {
  /** The clock may step back this far and find every counter that it needs. */
  private static final Duration MARGIN = Duration.ofDays(1);

  /**
   * The horizon also stays behind the time of this many rows ago. A clock that jumps far ahead, and
   * is corrected before that many rows are written, then costs no counter.
   */
  private static final int TRUSTED_AFTER_ROWS = 1000;

  private static final int BATCH = 1024;

  /** Tells whether {@link #run} would delete anything. */
  public boolean isDue() throws SQLException {
    return transaction.formatVersion() >= 3
        && transaction.mayAppend()
        && hasExpired(Instant.EPOCH, transaction.now().minus(MARGIN))
        && hasExpired(Instant.EPOCH, Collections.max(List.of(horizon(), nextHorizon())));
  }

  /** Deletes one batch, and returns whether there was anything to delete. */
  @CanIgnoreReturnValue
  public boolean run() throws SQLException {
    if (!isDue()) {
      return false;
    }
    Instant horizon = horizon();
    Instant next = nextHorizon();
    if (hasExpired(horizon, next)) {
      horizon = next;
      record(horizon);
    }
    return delete(horizon, BATCH) > 0;
  }

  /**
   * Leaves out the amounts whose counters have expired by the horizon. Such a counter may not be
   * deleted yet, but a ledger check no longer has it.
   */
  List<ReservedAmount> withoutPurged(List<ReservedAmount> reserved, CounterTable counters)
      throws SQLException {
    long horizon = horizon().toEpochMilli();
    List<ReservedAmount> kept = new ArrayList<>();
    for (ReservedAmount amount : reserved) {
      if (counters
          .find(amount.name(), amount.period())
          .filter(counter -> counter.expiresAt() > horizon)
          .isPresent()) {
        kept.add(amount);
      }
    }
    return kept;
  }

  /** Call this when the clock has gone backwards. */
  void checkClock() throws SQLException {
    Instant horizon = horizon();
    if (transaction.now().isBefore(horizon)) {
      delete(horizon, Integer.MAX_VALUE);
      record(transaction.now().truncatedTo(ChronoUnit.DAYS));
      KillSwitch.setAfterFault(
          transaction,
          "the clock has gone back to before "
              + horizon
              + ", and the counters of limits that had expired by then are purged, so spent budgets may be free again");
    }
  }

  private Instant horizon() throws SQLException {
    return transaction
        .sql()
        .first(
            "SELECT seq, line FROM boundpermit_ledger WHERE kind = 'purge' ORDER BY seq DESC LIMIT 1",
            row -> new LedgerRow(row.getLong(1), row.getString(2)))
        .map(row -> row.fields().instant("expired_by"))
        .orElse(Instant.EPOCH);
  }

  private Instant nextHorizon() throws SQLException {
    Instant trusted =
        transaction
            .find(transaction.head().count() - TRUSTED_AFTER_ROWS)
            .map(LedgerRow::createdAt)
            .orElse(Instant.EPOCH);
    return Collections.min(List.of(trusted, transaction.now()))
        .minus(MARGIN)
        .truncatedTo(ChronoUnit.DAYS);
  }

  private boolean hasExpired(Instant after, Instant by) throws SQLException {
    return transaction
        .sql()
        .query(
            "SELECT 1 FROM boundpermit_limit_counter WHERE period <> 'sum' AND expires_at > ? AND expires_at <= ? ORDER BY expires_at LIMIT 1",
            ResultSet::next,
            after.toEpochMilli(),
            by.toEpochMilli());
  }

  private void record(Instant horizon) throws SQLException {
    transaction.append(LedgerRow.Kind.PURGE, JsonValues.members("expired_by", horizon.toString()));
  }

  @CanIgnoreReturnValue
  private int delete(Instant horizon, int most) throws SQLException {
    return transaction.change(
        """
        DELETE FROM boundpermit_limit_counter WHERE (name, period) IN (
          WITH batch AS (SELECT name, period FROM boundpermit_limit_counter
            WHERE period <> 'sum' AND expires_at <= ? ORDER BY expires_at LIMIT ?)
          SELECT name, period FROM (SELECT name, period FROM batch UNION SELECT name, 'sum' FROM batch) AS due)
        AND expires_at <= ?""",
        horizon.toEpochMilli(),
        most,
        horizon.toEpochMilli());
  }
}
