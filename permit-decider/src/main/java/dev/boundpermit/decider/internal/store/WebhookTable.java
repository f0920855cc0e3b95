package dev.boundpermit.decider.internal.store;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.chain.ChainHead;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What is stored for one webhook endpoint: its <em>cursor</em>, the last row of the ledger that was
 * searched for its events, and a <em>delivery</em> for each event that it has not accepted yet.
 */
public record WebhookTable(DeciderTransaction transaction, String endpoint) {
  private static final int FIRST_FORMAT_VERSION = 3;
  private static final long AT_ONCE = 0;
  private static final long NEVER = -1;

  /** On SQLite a decision waits for a read, so no count may take long. */
  private static final int MOST_COUNTED = 10_000;

  /**
   * An endpoint's own row.
   *
   * @param pausedUntil no node sends before then, because one is sending or an attempt just failed
   */
  public record State(long cursor, Instant pausedUntil, String lastFailure) {}

  /** An event, by its row in the ledger, and how often it has been sent in vain. */
  public record Delivery(long seq, int attempts) {}

  /** The contents of a {@code WebhookBacklog}. */
  public record Backlog(
      String endpoint, long waiting, long failed, Duration delay, String lastFailure) {}

  public static WebhookTable existing(DeciderTransaction transaction, String endpoint)
      throws SQLException {
    WebhookTable table = new WebhookTable(transaction, endpoint);
    if (table.state().isEmpty()) {
      // The name is not shown, since a URL may have been given in its place.
      throw DeciderFailure.notFound("no webhook endpoint has that name");
    }
    return table;
  }

  public static List<Backlog> backlogs(DeciderTransaction transaction) throws SQLException {
    List<Backlog> backlogs = new ArrayList<>();
    if (transaction.formatVersion() >= FIRST_FORMAT_VERSION) {
      for (String name :
          transaction
              .sql()
              .list(
                  "SELECT name FROM boundpermit_webhook ORDER BY name", row -> row.getString(1))) {
        WebhookTable table = new WebhookTable(transaction, name);
        State state = table.state().orElse(null);
        if (state != null) {
          backlogs.add(table.backlog(state));
        }
      }
    }
    return backlogs;
  }

  public Optional<State> state() throws SQLException {
    return transaction
        .sql()
        .first(
            "SELECT seq, paused_until, last_failure FROM boundpermit_webhook WHERE name = ?",
            row ->
                new State(row.getLong(1), Instant.ofEpochMilli(row.getLong(2)), row.getString(3)),
            endpoint);
  }

  /** Adds the endpoint if it is new, with its cursor at the ledger's end. Tells whether it was. */
  @CanIgnoreReturnValue
  public boolean register() throws SQLException {
    return transaction.change(
            "INSERT INTO boundpermit_webhook VALUES (?, ?, 0, '') ON CONFLICT DO NOTHING",
            endpoint,
            transaction.head().count())
        > 0;
  }

  /**
   * Moves the cursor over the rows that were searched. It does nothing, and returns false, if
   * another node has moved it or the database has lost those rows since.
   */
  public boolean moveCursor(long from, ChainHead to) throws SQLException {
    return !LedgerLossGuard.isMissing(transaction, to)
        && transaction.change(
                "UPDATE boundpermit_webhook SET seq = ? WHERE name = ? AND seq = ?",
                to.count(),
                endpoint,
                from)
            > 0;
  }

  public void add(LedgerRow event) throws SQLException {
    transaction.change(
        "INSERT INTO boundpermit_webhook_delivery VALUES (?, ?, ?, 0, ?)",
        endpoint,
        event.seq(),
        event.createdAt().toEpochMilli(),
        AT_ONCE);
  }

  /**
   * Returns the delivery to attempt now, if there is one and the endpoint is not paused. First
   * attempts come first, in the ledger's order.
   *
   * @param longestWait a time further ahead than this was set before the clock stepped back, and
   *     counts as past
   */
  public Optional<Delivery> due(Duration longestWait) throws SQLException {
    Instant now = transaction.now();
    Instant horizon = now.plus(longestWait);
    Instant pausedUntil = state().map(State::pausedUntil).orElse(now);
    if (pausedUntil.isAfter(now) && !pausedUntil.isAfter(horizon)) {
      return Optional.empty();
    }
    Optional<Delivery> due = firstDueIn(AT_ONCE, now.toEpochMilli());
    return due.isPresent() ? due : firstDueIn(horizon.toEpochMilli(), Long.MAX_VALUE);
  }

  /** Keeps the other nodes from sending until a time, by which this one's attempt has ended. */
  public void lease(Instant until) throws SQLException {
    transaction.change(
        "UPDATE boundpermit_webhook SET paused_until = ? WHERE name = ?",
        until.toEpochMilli(),
        endpoint);
  }

  /** Replaces a lease with a pause, unless it has run out and another node has taken its own. */
  public void endLease(Instant lease, Duration pause) throws SQLException {
    transaction.change(
        "UPDATE boundpermit_webhook SET paused_until = ? WHERE name = ? AND paused_until = ?",
        pause.isZero() ? AT_ONCE : transaction.now().plus(pause).toEpochMilli(),
        endpoint,
        lease.toEpochMilli());
  }

  /** Removes a delivery, unless a restore has given its number to another row than was sent. */
  public void delivered(LedgerRow sent) throws SQLException {
    if (!LedgerLossGuard.isMissing(transaction, new ChainHead(sent.seq(), sent.string("hash")))) {
      transaction.change(
          "DELETE FROM boundpermit_webhook_delivery WHERE endpoint = ? AND seq = ?",
          endpoint,
          sent.seq());
    }
  }

  /**
   * Records a failed attempt.
   *
   * @param retryIn null if it was the last
   */
  public void failed(Delivery delivery, String cause, @Nullable Duration retryIn)
      throws SQLException {
    transaction.change(
        "UPDATE boundpermit_webhook_delivery SET attempts = attempts + 1, due_at = ? WHERE endpoint = ? AND seq = ? AND attempts = ?",
        retryIn == null ? NEVER : transaction.now().plus(retryIn).toEpochMilli(),
        endpoint,
        delivery.seq(),
        delivery.attempts());
    transaction.change(
        "UPDATE boundpermit_webhook SET last_failure = ? WHERE name = ?", cause, endpoint);
  }

  public int retryAll() throws SQLException {
    return transaction.change(
        "UPDATE boundpermit_webhook_delivery SET attempts = 0, due_at = ? WHERE endpoint = ?",
        AT_ONCE,
        endpoint);
  }

  public int discardFailed() throws SQLException {
    return transaction.change(
        "DELETE FROM boundpermit_webhook_delivery WHERE endpoint = ? AND due_at = ?",
        endpoint,
        NEVER);
  }

  public boolean remove() throws SQLException {
    transaction.change("DELETE FROM boundpermit_webhook_delivery WHERE endpoint = ?", endpoint);
    new BudgetNoticeTable(transaction, endpoint).removeAll();
    return transaction.change("DELETE FROM boundpermit_webhook WHERE name = ?", endpoint) > 0;
  }

  private Optional<Delivery> firstDueIn(long from, long through) throws SQLException {
    return transaction
        .sql()
        .first(
            "SELECT seq, attempts FROM boundpermit_webhook_delivery WHERE endpoint = ? AND due_at BETWEEN ? AND ? ORDER BY due_at, seq LIMIT 1",
            row -> new Delivery(row.getLong(1), row.getInt(2)),
            endpoint,
            from,
            through);
  }

  private Backlog backlog(State state) throws SQLException {
    Optional<Instant> oldest =
        transaction
            .sql()
            .first(
                "SELECT created_at FROM boundpermit_webhook_delivery WHERE endpoint = ? AND due_at >= 0 ORDER BY seq LIMIT 1",
                row -> Instant.ofEpochMilli(row.getLong(1)),
                endpoint);
    if (oldest.isEmpty()) {
      oldest = transaction.find(state.cursor() + 1).map(LedgerRow::createdAt);
    }
    Instant now = transaction.now();
    return new Backlog(
        endpoint,
        countDueIn(AT_ONCE, Long.MAX_VALUE),
        countDueIn(NEVER, NEVER),
        Duration.between(oldest.filter(now::isAfter).orElse(now), now),
        state.lastFailure());
  }

  private long countDueIn(long from, long through) throws SQLException {
    return transaction
        .sql()
        .first(
            "SELECT count(*) FROM (SELECT 1 FROM boundpermit_webhook_delivery WHERE endpoint = ? AND due_at BETWEEN ? AND ? LIMIT ?) AS counted",
            row -> row.getLong(1),
            endpoint,
            from,
            through,
            MOST_COUNTED)
        .orElseThrow();
  }
}
