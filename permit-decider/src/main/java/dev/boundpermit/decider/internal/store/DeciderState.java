package dev.boundpermit.decider.internal.store;

import dev.boundpermit.core.internal.chain.ChainHead;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * The decider's settings and the end of its ledger, which every call needs.
 *
 * @param signed whether the last row is signed
 * @param version the policy version in force
 * @param firstDeadline no report is due, and no proposal expires, before this millisecond
 * @param lastClockStep the number of the last row about the clock, or 0
 * @param principalsHash the hash of the last row about a principal
 */
record DeciderState(
    int formatVersion,
    String zone,
    boolean killSwitch,
    ChainHead head,
    boolean signed,
    @Nullable String version,
    long firstDeadline,
    long lastClockStep,
    @Nullable String principalsHash) {
  static final String SELECT =
      """
      SELECT format_version, zone, kill_switch, seq, hash, signed,
        (SELECT version FROM boundpermit_version ORDER BY seq DESC LIMIT 1),
        (SELECT min(deadline) FROM boundpermit_intent),
        (SELECT min(expires_at) FROM boundpermit_approval),
        CASE WHEN format_version > 1 THEN
          (SELECT max(seq) FROM boundpermit_ledger WHERE kind = 'clock_step') END,
        CASE WHEN format_version > 2 THEN
          (SELECT hash FROM boundpermit_ledger WHERE kind = 'principal' ORDER BY seq DESC LIMIT 1) END
      FROM boundpermit_decider
      LEFT JOIN boundpermit_ledger ON seq = (SELECT max(seq) FROM boundpermit_ledger)""";

  /** Reads the result of {@link #SELECT}. */
  static DeciderState read(ResultSet row) throws SQLException {
    if (!row.next()) {
      throw new SQLException("the decider's own row is missing");
    }
    Migrations.require(row.getInt(1));
    String hash = row.getString(5);
    return new DeciderState(
        row.getInt(1),
        row.getString(2),
        row.getInt(3) != 0,
        hash == null ? ChainHead.EMPTY : new ChainHead(row.getLong(4), hash),
        row.getInt(6) != 0,
        row.getString(7),
        Math.min(deadline(row, 8), deadline(row, 9)),
        row.getLong(10),
        row.getString(11));
  }

  /** Returns the state once this row has been added. */
  DeciderState after(LedgerRow.Kind kind, ChainHead row, boolean isSigned) {
    return new DeciderState(
        formatVersion,
        zone,
        killSwitch,
        row,
        isSigned,
        version,
        firstDeadline,
        kind == LedgerRow.Kind.CLOCK_STEP ? row.count() : lastClockStep,
        kind == LedgerRow.Kind.PRINCIPAL ? row.hash() : principalsHash);
  }

  DeciderState withDeadline(long deadline) {
    return new DeciderState(
        formatVersion,
        zone,
        killSwitch,
        head,
        signed,
        version,
        Math.min(firstDeadline, deadline),
        lastClockStep,
        principalsHash);
  }

  private static long deadline(ResultSet row, int column) throws SQLException {
    return row.getObject(column) == null ? Long.MAX_VALUE : row.getLong(column);
  }
}
