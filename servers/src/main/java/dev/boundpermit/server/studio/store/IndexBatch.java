package dev.boundpermit.server.studio.store;

import dev.boundpermit.core.internal.sql.Sql;
import dev.boundpermit.decider.Amount;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.LedgerEntry;
import dev.boundpermit.decider.PastDecision;
import dev.boundpermit.decider.Reason;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** Adds the next rows of the ledger to the index, inside one transaction. */
final class IndexBatch {
  private static final int DIGEST_LENGTH = 32;

  private final Sql sql;
  private final ZoneId zone;
  private final Map<List<Object>, DayTotal> days = new HashMap<>();

  IndexBatch(Sql sql, ZoneId zone) {
    this.sql = sql;
    this.zone = zone;
  }

  static String digestOf(PastDecision decision) {
    return decision.actionDigest().map(digest -> digest.substring(0, DIGEST_LENGTH)).orElse("");
  }

  void add(List<LedgerEntry> entries) throws SQLException {
    List<List<Object>> decisions = new ArrayList<>();
    for (LedgerEntry entry : entries) {
      if (entry.decision().isPresent()) {
        decisions.add(counted(entry.decision().get()));
      }
    }
    sql.updateEach(
        "INSERT INTO boundpermit_studio_decision VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        decisions);
    List<List<Object>> outcomes = new ArrayList<>();
    for (LedgerEntry entry : entries) {
      entry.ending().ifPresent(ending -> outcomes.add(List.of(ending.name(), entry.about())));
      if (entry.ending().equals(Optional.of(LedgerEntry.Ending.RELEASED))) {
        giveBack(entry.about());
      }
    }
    sql.updateEach(
        "UPDATE boundpermit_studio_decision SET outcome = ? WHERE id = ? AND outcome <> 'RELEASED'",
        outcomes);
    for (DayTotal day : days.values()) {
      store(day);
    }
  }

  private List<Object> counted(PastDecision decision) throws SQLException {
    Decision answer = decision.answer();
    boolean isPermitted = answer.kind() == Decision.Kind.PERMITTED;
    Optional<Amount> cost = decision.cost();
    Optional<Amount> spent = cost.filter(unused -> isPermitted);
    String caller = IndexedDecision.stored(decision.caller());
    String type = IndexedDecision.stored(decision.actionType());
    count(
        new DayTotal(
            LocalDate.ofInstant(decision.at(), zone),
            caller,
            spent.map(Amount::currency).orElse(""),
            isPermitted ? 1 : 0,
            answer.approvalId().equals(OptionalLong.of(answer.id())) ? 1 : 0,
            answer.kind() == Decision.Kind.DENIED ? 1 : 0,
            spent.map(Amount::value).orElse(BigDecimal.ZERO)));
    if (answer.reason() == Reason.DEFAULT_DENY) {
      sql.update(
          "INSERT INTO boundpermit_studio_undeclared AS u VALUES (?, 1, ?) ON CONFLICT (action_type) DO UPDATE SET requests = u.requests + 1, last_id = excluded.last_id",
          type,
          answer.id());
    }
    return List.of(
        answer.id(),
        decision.at().toEpochMilli(),
        caller,
        type,
        answer.kind().name(),
        answer.reason().name(),
        DecisionIndex.shortVersion(answer.policyVersion()),
        IndexedDecision.stored(decision.source()),
        cost.map(amount -> amount.value().toPlainString()).orElse(""),
        cost.map(Amount::currency).orElse(""),
        isPermitted ? digestOf(decision) : "",
        isPermitted ? IndexedDecision.Outcome.AWAITED.name() : "");
  }

  private void giveBack(long id) throws SQLException {
    IndexedDecision released = DecisionIndex.find(sql, id).orElse(null);
    Amount cost = released == null ? null : released.cost();
    if (released != null && cost != null) {
      count(
          new DayTotal(
              LocalDate.ofInstant(released.at(), zone),
              released.caller(),
              cost.currency(),
              0,
              0,
              0,
              cost.value().negate()));
    }
  }

  private void count(DayTotal more) {
    days.merge(List.of(more.day(), more.caller(), more.currency()), more, DayTotal::plus);
  }

  private void store(DayTotal more) throws SQLException {
    DayTotal sum =
        sql.first(
                "SELECT * FROM boundpermit_studio_day WHERE day = ? AND caller = ? AND currency = ?",
                DayTotal::read,
                more.day().toString(),
                more.caller(),
                more.currency())
            .map(more::plus)
            .orElse(more);
    sql.update(
        """
        INSERT INTO boundpermit_studio_day VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (day, caller, currency) DO UPDATE
        SET permitted = excluded.permitted, proposed = excluded.proposed, denied = excluded.denied, spent = excluded.spent""",
        sum.day().toString(),
        sum.caller(),
        sum.currency(),
        sum.permitted(),
        sum.proposed(),
        sum.denied(),
        sum.spent().toPlainString());
  }
}
