package dev.boundpermit.decider.internal.store;

import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.Report;
import dev.boundpermit.decider.internal.ledger.ActorIdentity;
import dev.boundpermit.decider.internal.ledger.IntentRows;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.ledger.ReservedAmount;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The table of pending intents, which are the permitted actions that wait for their report. A
 * second table keeps the permit of an action whose outcome is unknown, so that a later confirmation
 * can be checked.
 */
public record IntentTable(DeciderTransaction transaction) {
  private static final int LARGEST_INTENT_READ = 32 * 1024;

  /** A row of the table. Its deadline is in milliseconds, and its permit may be empty. */
  record Pending(long deadline, String permit) {}

  public void open(LedgerRow intent, @Nullable String permit) {
    long deadline = transaction.now().plus(IntentRows.REPORT_TIMEOUT).toEpochMilli();
    transaction
        .deferring()
        .add(
            DeferredWrite.NEW_INTENT,
            intent.seq(),
            deadline,
            Objects.requireNonNullElse(permit, ""));
    KnownRows known = transaction.known();
    known.intents.remove(intent.seq());
    known.state = known.state == null ? null : known.state.withDeadline(deadline);
  }

  /**
   * Returns the permit of a pending intent, or an empty string if it has no permit. The result is
   * absent if the intent is not pending.
   */
  public Optional<String> pending(long seq) throws SQLException {
    long latest = transaction.latest().toEpochMilli();
    Optional<Pending> row = transaction.known().intents.get(seq);
    if (row == null) {
      row =
          transaction
              .sql()
              .first(
                  "SELECT deadline, permit FROM boundpermit_intent WHERE seq = ?",
                  found -> new Pending(found.getLong(1), found.getString(2)),
                  seq);
    }
    return row.filter(intent -> intent.deadline() > latest).map(Pending::permit);
  }

  /** Returns the permit of an intent that is overdue, or whose report left its outcome in doubt. */
  public Optional<String> unconfirmed(long seq) throws SQLException {
    return transaction
        .sql()
        .first(
            "SELECT permit FROM boundpermit_unconfirmed WHERE seq = ? UNION ALL SELECT permit FROM boundpermit_intent WHERE seq = ? AND permit <> ''",
            row -> row.getString(1),
            seq,
            seq);
  }

  /** Keeps a pending intent's permit, against which a later confirmation is checked. */
  public void awaitConfirmation(long seq) throws SQLException {
    transaction.change(
        "INSERT INTO boundpermit_unconfirmed SELECT seq, permit FROM boundpermit_intent WHERE seq = ? AND permit <> ''",
        seq);
  }

  public void confirmed(long seq) throws SQLException {
    transaction.change("DELETE FROM boundpermit_unconfirmed WHERE seq = ?", seq);
  }

  /**
   * Returns the rows of the latest pending intents, as far as they are small enough to read at
   * once.
   */
  public List<LedgerRow> latestPending(int most) throws SQLException {
    return transaction
        .sql()
        .query(
            "SELECT seq, line FROM boundpermit_ledger WHERE seq IN (SELECT seq FROM boundpermit_intent WHERE deadline > ? ORDER BY deadline DESC LIMIT ?) AND bytes < ? ORDER BY seq DESC",
            rows -> {
              List<LedgerRow> intents = new ArrayList<>();
              for (long bytes = 0; bytes < LedgerRow.MAX_BYTES && rows.next(); ) {
                intents.add(new LedgerRow(rows.getLong(1), rows.getString(2)));
                bytes += intents.get(intents.size() - 1).line().length();
              }
              return intents;
            },
            transaction.latest().toEpochMilli(),
            most,
            LARGEST_INTENT_READ);
  }

  public long countPending() throws SQLException {
    return transaction
        .sql()
        .first(
            "SELECT count(*) FROM boundpermit_intent WHERE deadline > ?",
            row -> row.getLong(1),
            transaction.latest().toEpochMilli())
        .orElseThrow();
  }

  /**
   * Records the action's result. The counters do not change, because reserved money already counts
   * as spent.
   */
  public LedgerRow close(
      LedgerRow intent, Report.Outcome outcome, String detail, Map<String, @Nullable Object> more)
      throws SQLException {
    Map<String, @Nullable Object> members = about(intent, detail);
    members.put(
        "decision",
        (outcome == Report.Outcome.SUCCESS ? Decision.Kind.EXECUTED : Decision.Kind.FAILED).code());
    members.put("outcome", outcome.code());
    members.putAll(more);
    LedgerRow result = transaction.append(LedgerRow.Kind.EXEC_RESULT, members);
    remove(intent.seq());
    new RequestTable(transaction).reported(intent, result);
    return result;
  }

  /**
   * Takes an intent's reserved money off the counters, and revokes its permit if that is
   * status-checked.
   */
  public void release(LedgerRow intent, ActorIdentity by, String detail) throws SQLException {
    List<ReservedAmount> reserved = ZoneSetting.reservedNow(transaction, List.of(intent));
    Map<String, @Nullable Object> members = by.with(about(intent, detail));
    members.put(
        "released",
        reserved.stream().filter(ReservedAmount::isMoney).map(ReservedAmount::json).toList());
    new RequestTable(transaction)
        .released(intent, transaction.append(LedgerRow.Kind.RESERVATION_RELEASED, members));
    CounterTable counters = new CounterTable(transaction);
    counters.release(new CounterPurge(transaction).withoutPurged(reserved, counters));
    new RevocationTable(transaction).revoke(intent.seq());
    confirmed(intent.seq());
  }

  /**
   * Records the intents whose report is overdue. Their money counts as spent, because the action
   * may have happened.
   */
  public void settleOverdue(int most) throws SQLException {
    List<Long> overdue =
        transaction
            .sql()
            .list(
                "SELECT seq FROM boundpermit_intent WHERE deadline <= ? ORDER BY deadline LIMIT ?",
                row -> row.getLong(1),
                transaction.latest().toEpochMilli(),
                most);
    for (long seq : overdue) {
      transaction.append(
          LedgerRow.Kind.RESERVATION_SETTLED,
          about(transaction.row(seq), "it was not reported within an hour"));
      awaitConfirmation(seq);
      remove(seq);
    }
  }

  private void remove(long seq) {
    transaction.deferring().add(DeferredWrite.ENDED_INTENT, seq);
    transaction.known().intents.remove(seq);
  }

  private static Map<String, @Nullable Object> about(LedgerRow intent, String detail) {
    return JsonValues.members(
        "parent_id",
        intent.seq(),
        "request_id",
        intent.requestId(),
        "action_type",
        intent.string("action_type"),
        "detail",
        detail);
  }
}
