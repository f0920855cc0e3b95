package dev.boundpermit.decider.internal.engine;

import dev.boundpermit.decider.Reason;
import dev.boundpermit.decider.internal.ledger.CallerText;
import dev.boundpermit.decider.internal.ledger.GrantTally;
import dev.boundpermit.decider.internal.ledger.InMemorySpending;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.ledger.PrincipalDirectory;
import dev.boundpermit.decider.internal.ledger.Proposal;
import dev.boundpermit.decider.internal.ledger.RequestedAction;
import dev.boundpermit.decider.internal.ledger.ReservedAmount;
import dev.boundpermit.decider.internal.ledger.ZoneChange;
import dev.boundpermit.decider.internal.policy.ApprovalRule;
import dev.boundpermit.decider.internal.policy.Rules;
import dev.boundpermit.decider.internal.store.ClockStep;
import dev.boundpermit.decider.internal.store.LedgerReader;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/**
 * Decides the ledger's requests again under other rules, in memory. Grants and reports are taken as
 * they were recorded, and the grants are counted under those rules.
 */
public final class Rehearsal {
  private static final int ROWS_PER_PURGE = 10_000;

  private final Rules rules;
  private final BiConsumer<LedgerRow, Reason> otherwise;
  private final Consumer<DecisionAnswer> notReplayed;
  private final InMemorySpending totals = new InMemorySpending();

  /**
   * What each intent has reserved. To save memory, it has only the intents that a later row
   * releases.
   */
  private final Map<Long, List<ReservedAmount>> toRelease = new HashMap<>();

  private final PrincipalDirectory principals = new PrincipalDirectory();

  /** The grants of each open proposal. */
  private final Map<Long, List<GrantTally.Grant>> grants = new HashMap<>();

  private ZoneId zone = ZoneOffset.UTC;
  private ClockStep.Last lastClockStep = ClockStep.Last.NEVER;
  private Instant lastPurge = Instant.EPOCH;
  private long decisions;

  public Rehearsal(
      Rules rules, BiConsumer<LedgerRow, Reason> otherwise, Consumer<DecisionAnswer> notReplayed) {
    this.rules = rules;
    this.otherwise = otherwise;
    this.notReplayed = notReplayed;
  }

  /** Returns how many decisions were replayed. */
  public long run(LedgerReader pages, LongConsumer progress) {
    pages
        .rows(LedgerRow.Kind.RESERVATION_RELEASED)
        .forEach(row -> toRelease.put(row.number("parent_id"), List.of()));
    try {
      for (LedgerRow row : pages.rows(null)) {
        progress.accept(row.seq());
        follow(row);
      }
    } catch (SQLException e) {
      throw new IllegalStateException("totals in memory cannot fail", e);
    }
    return decisions;
  }

  private void follow(LedgerRow row) throws SQLException {
    if (row.seq() % ROWS_PER_PURGE == 0) {
      // The earlier of two times, so that one wrong reading of the clock purges nothing.
      totals.purge(Collections.min(List.of(lastPurge, row.createdAt())).minus(Duration.ofDays(1)));
      lastPurge = row.createdAt();
    }
    if (row.is(LedgerRow.Kind.RESERVATION_RELEASED)) {
      totals.release(
          Objects.requireNonNullElse(toRelease.remove(row.number("parent_id")), List.of()));
    } else if (row.is(LedgerRow.Kind.ZONE)) {
      ZoneChange change = ZoneChange.recorded(row, zone);
      change.carry(totals);
      toRelease.replaceAll((intent, reserved) -> change.moved(reserved));
      zone = change.to();
    } else if (row.is(LedgerRow.Kind.PRINCIPAL)) {
      principals.follow(row);
    } else if (Proposal.isGrant(row)) {
      grants
          .computeIfAbsent(row.number("parent_id"), id -> new ArrayList<>())
          .add(GrantTally.Grant.recorded(row));
    } else if (row.is(LedgerRow.Kind.APPROVAL) && Proposal.isFinal(Proposal.stateAfter(row))) {
      grants.remove(row.number("parent_id"));
    } else if (row.is(LedgerRow.Kind.CLOCK_STEP)) {
      lastClockStep = ClockStep.Last.recorded(row);
    } else if (row.isDecision() && !CallerText.canReplay(row)) {
      notReplayed.accept(DecisionAnswer.first(row, null, null));
    } else if (row.isDecision()) {
      decisions++;
      ActionAssessment action = ActionAssessment.of(rules, RequestedAction.askedAgain(row, 0));
      PolicyResult result =
          new PolicyEvaluator(action, context(row, action), totals, CheckLog.NONE).evaluate();
      totals.reserve(result.reserved());
      toRelease.replace(row.seq(), result.reserved());
      if (result.reason() != row.reason()) {
        otherwise.accept(row, result.reason());
      }
    }
  }

  /** A decision that used an approval would still be waiting if these rules need more grants. */
  private DecisionContext context(LedgerRow decision, ActionAssessment action) {
    DecisionContext recorded = DecisionContext.recorded(decision, zone, lastClockStep);
    List<GrantTally.Grant> given = grants.remove(decision.number("resumes_audit_id"));
    return given == null
            || new GrantTally(ApprovalRule.quorums(action.approval()), given, principals).isEnough()
        ? recorded
        : recorded.stillPending();
  }
}
