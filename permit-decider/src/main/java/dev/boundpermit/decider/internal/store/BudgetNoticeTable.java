package dev.boundpermit.decider.internal.store;

import java.sql.SQLException;
import java.time.Instant;
import java.util.Optional;

/** The exhausted budgets that one webhook endpoint has been told of, by the name of the counter. */
public record BudgetNoticeTable(DeciderTransaction transaction, String endpoint) {
  /**
   * What was told of one counter.
   *
   * @param most the amount of the cap or the limit at that time
   * @param resetsAt when the counter has room again
   */
  public record Notice(String most, Instant resetsAt) {}

  public Optional<Notice> find(String counter) throws SQLException {
    return transaction
        .sql()
        .first(
            "SELECT most, resets_at FROM boundpermit_webhook_budget WHERE endpoint = ? AND counter = ?",
            row -> new Notice(row.getString(1), Instant.ofEpochMilli(row.getLong(2))),
            endpoint,
            counter);
  }

  public void put(String counter, Notice notice) throws SQLException {
    transaction.change(
        "INSERT INTO boundpermit_webhook_budget VALUES (?, ?, ?, ?) ON CONFLICT (endpoint, counter) DO UPDATE SET most = excluded.most, resets_at = excluded.resets_at",
        endpoint,
        counter,
        notice.most(),
        notice.resetsAt().toEpochMilli());
  }

  public void remove(String counter) throws SQLException {
    transaction.change(
        "DELETE FROM boundpermit_webhook_budget WHERE endpoint = ? AND counter = ?",
        endpoint,
        counter);
  }

  /** Removes some of the notices whose counters had room again by a time. */
  public void purge(Instant by, int most) throws SQLException {
    transaction.change(
        "DELETE FROM boundpermit_webhook_budget WHERE endpoint = ? AND counter IN (SELECT counter FROM boundpermit_webhook_budget WHERE endpoint = ? AND resets_at <= ? LIMIT ?)",
        endpoint,
        endpoint,
        by.toEpochMilli(),
        most);
  }

  void removeAll() throws SQLException {
    transaction.change("DELETE FROM boundpermit_webhook_budget WHERE endpoint = ?", endpoint);
  }
}
