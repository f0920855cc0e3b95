package dev.boundpermit.decider.internal.store;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.decider.internal.tlog.SignedRoot;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The origin under which the ledger is anchored, and its latest anchor. */
public record AnchorTable(DeciderTransaction transaction) {
  /**
   * The origin that is in use.
   *
   * @param number 0 if nothing is stored yet
   * @param origin empty until it is fixed
   * @param stopped why no anchor may be signed, or empty if one may
   */
  public record State(long number, String origin, @Nullable SignedRoot latest, String stopped) {}

  private static final State NONE = new State(0, "", null, "");

  public State read() throws SQLException {
    return transaction.formatVersion() < Migrations.WITH_ANCHORS
        ? NONE
        : transaction
            .sql()
            .first(
                "SELECT number, origin, latest, stopped FROM boundpermit_anchor ORDER BY number DESC LIMIT 1",
                AnchorTable::state)
            .orElse(NONE);
  }

  private static State state(ResultSet row) throws SQLException {
    try {
      return new State(
          row.getLong(1),
          row.getString(2),
          row.getString(3).isEmpty() ? null : SignedRoot.parse(row.getString(3)),
          row.getString(4));
    } catch (FormatException e) {
      throw new SQLException("the stored anchor is damaged: " + e.getMessage(), e);
    }
  }

  public void save(State state) throws SQLException {
    transaction.change(
        """
        INSERT INTO boundpermit_anchor VALUES (?, ?, ?, ?) ON CONFLICT (number)
        DO UPDATE SET origin = excluded.origin, latest = excluded.latest, stopped = excluded.stopped""",
        Math.max(1, state.number()),
        state.origin(),
        state.latest() == null ? "" : state.latest().text(),
        state.stopped());
  }

  /** Puts a new origin in use, whatever state the last one is in. */
  public void begin(String origin) throws SQLException {
    transaction.change(
        "INSERT INTO boundpermit_anchor SELECT coalesce(max(number), 0) + 1, ?, '', '' FROM boundpermit_anchor",
        origin);
  }

  public boolean hasUsed(String origin) throws SQLException {
    return transaction.formatVersion() >= Migrations.WITH_ANCHORS
        && transaction
            .sql()
            .query("SELECT 1 FROM boundpermit_anchor WHERE origin = ?", ResultSet::next, origin);
  }

  /**
   * Lets no node sign an anchor until an admin has looked. The rows that were lost may have been
   * anchored, and new rows now take their numbers. The origin's own record may be lost too, so this
   * holds even if there is none.
   */
  public void stop(String cause) throws SQLException {
    // It parses nothing, so that a damaged anchor cannot keep the kill switch off.
    transaction.change(
        """
        INSERT INTO boundpermit_anchor
        VALUES ((SELECT coalesce(max(number), 1) FROM boundpermit_anchor), '', '', ?)
        ON CONFLICT (number) DO UPDATE SET stopped = excluded.stopped""",
        cause);
  }
}
