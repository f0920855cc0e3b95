package dev.boundpermit.decider.internal.store;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.decider.Approval.State;
import dev.boundpermit.decider.internal.ledger.ActorIdentity;
import dev.boundpermit.decider.internal.ledger.CallerText;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.ledger.Proposal;
import dev.boundpermit.decider.internal.ledger.RequestedAction;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Opens, finds and ends proposals. A proposal's id is the number of its ledger row. The table only
 * lists the open proposals. Their state is read from the ledger, so that tampering with the table
 * cannot grant one.
 */
public record ProposalTable(DeciderTransaction transaction) {

  private static final int MOST_IN_A_BATCH = 32;
  private static final int BYTES_IN_A_BATCH = 512 * 1024;

  public void open(LedgerRow proposal) throws SQLException {
    transaction.change(
        "INSERT INTO boundpermit_approval VALUES (?, 0, ?)",
        proposal.seq(),
        Proposal.expiry(proposal).toEpochMilli());
  }

  /** Finds a proposal by its id, or by the id of a later decision that found it still pending. */
  public Optional<Proposal> find(long id) throws SQLException {
    LedgerRow row = transaction.find(id).orElse(null);
    if (row != null && row.has("approval_id")) {
      row = transaction.row(row.number("approval_id"));
    }
    if (row == null || !Proposal.isOpenedBy(row)) {
      return Optional.empty();
    }
    List<LedgerRow> events = ApprovalEventTable.of(transaction, row.seq());
    State state = State.PENDING;
    for (LedgerRow event : events) {
      state = Proposal.isFinal(state) ? state : Proposal.stateAfter(event);
    }
    if (!Proposal.isFinal(state)
        && transaction.principals().hasEndedAsAgent(row.caller(), row.seq())) {
      state = State.CANCELLED;
    }
    return Optional.of(
        new Proposal(row, Proposal.isFinal(state) || isLive(row) ? state : State.EXPIRED, events));
  }

  /**
   * Returns a proposal that this caller made. Another caller's proposal is reported as not found.
   */
  public Proposal of(String proposer, long id) throws SQLException {
    return find(id)
        .filter(proposal -> proposal.row().caller().equals(proposer))
        .orElseThrow(() -> DeciderFailure.notFound("this caller has no approval " + id));
  }

  /** Returns the proposal that a request names, if it is for the same caller and action. */
  public Optional<Proposal> resumedBy(RequestedAction request, String fingerprint)
      throws SQLException {
    return request.approval() == 0
        ? Optional.empty()
        : find(request.approval())
            .filter(proposal -> CallerText.fingerprint(proposal.row()).equals(fingerprint));
  }

  /** Denies or cancels a proposal that is pending, or whose grant is not used yet. */
  @CanIgnoreReturnValue
  public LedgerRow end(long id, State how, ActorIdentity by, @Nullable String comment)
      throws SQLException {
    LedgerRow proposal = stillOpen(id).row();
    record(proposal, by.with(JsonValues.members("answer", how.code(), "comment", comment)));
    remove(proposal.seq());
    return proposal;
  }

  /** Denies every proposal that is pending or granted, and returns how many there were. */
  @CanIgnoreReturnValue
  int denyAll(ActorIdentity by, String comment) throws SQLException {
    int ended = 0;
    for (long id :
        transaction
            .sql()
            .list("SELECT seq FROM boundpermit_approval ORDER BY seq", row -> row.getLong(1))) {
      if (find(id).filter(proposal -> !Proposal.isFinal(proposal.state())).isPresent()) {

        end(id, State.DENIED, by, comment);
        ended++;
      }
    }
    return ended;
  }

  /**
   * Looks at a few open proposals, and writes a row for each that is cancelled because its proposer
   * is no longer an agent. An agent decides how many proposals it has and how large they are, so
   * one transaction for them all could keep the kill switch waiting.
   *
   * @return the id after which to go on, or 0 at the end
   */
  public long recordCancellations(long after, ActorIdentity by) throws SQLException {
    long last = 0;
    long bytes = 0;
    for (long id :
        transaction
            .sql()
            .list(
                "SELECT seq FROM boundpermit_approval WHERE seq > ? ORDER BY seq LIMIT ?",
                row -> row.getLong(1),
                after,
                MOST_IN_A_BATCH)) {
      Proposal proposal = find(id).filter(found -> found.id() == id).orElse(null);
      last = id;
      if (proposal != null && proposal.state() == State.CANCELLED) {
        close(
            proposal,
            by.with(JsonValues.members("comment", "its proposer may no longer ask for decisions")));
      }
      bytes += proposal == null ? 0 : proposal.row().line().length();
      if (bytes > BYTES_IN_A_BATCH) {
        break;
      }
    }
    return last;
  }

  public void use(Proposal granted, LedgerRow decision) throws SQLException {
    ApprovalEventTable.add(transaction, decision);
    remove(granted.id());
  }

  /**
   * Writes a row for each expired proposal, so that it stays expired even if the clock goes
   * backwards.
   */
  void expire(int most) throws SQLException {
    // After a step back, any proposal may be dated too far ahead.
    long by =
        ClockStep.isBehind(transaction) ? Long.MAX_VALUE : transaction.latest().toEpochMilli();
    for (long id :
        transaction
            .sql()
            .list(
                "SELECT seq FROM boundpermit_approval WHERE expires_at <= ? ORDER BY expires_at LIMIT ?",
                row -> row.getLong(1),
                by,
                most)) {
      Proposal proposal = find(id).filter(found -> found.id() == id).orElse(null);
      if (proposal == null) {
        remove(id);
      } else if (Proposal.isFinal(proposal.state())) {
        close(proposal, JsonValues.members());
      } else if (by != Long.MAX_VALUE) {
        close(new Proposal(proposal.row(), State.EXPIRED, proposal.events()), JsonValues.members());
      }
    }
  }

  /** Takes an ended proposal out of the table, and writes a row for its end if there is none. */
  private void close(Proposal ended, Map<String, @Nullable Object> members) throws SQLException {
    if (ended.events().stream().noneMatch(event -> Proposal.isFinal(Proposal.stateAfter(event)))) {
      members.put("answer", ended.state().code());
      record(ended.row(), members);
    }
    remove(ended.id());
  }

  /** Returns the ids of those that are pending, the newest first. */
  public List<Long> pending(long from, long before, int most) throws SQLException {
    return transaction
        .sql()
        .list(
            "SELECT seq FROM boundpermit_approval WHERE seq >= ? AND seq < ? AND granted = 0 AND expires_at > ? ORDER BY seq DESC LIMIT ?",
            row -> row.getLong(1),
            from,
            before,
            transaction.latest().toEpochMilli(),
            most);
  }

  /**
   * Tells whether a proposal has not expired. It must also be in the table, because format version
   * 1 removed an expired proposal without writing a row.
   */
  private boolean isLive(LedgerRow proposal) throws SQLException {
    return Proposal.expiry(proposal).isAfter(transaction.latest())
        && !ClockStep.isDatedAhead(transaction, proposal)
        && transaction
            .sql()
            .query(
                "SELECT 1 FROM boundpermit_approval WHERE seq = ?",
                ResultSet::next,
                proposal.seq());
  }

  Proposal stillOpen(long id) throws SQLException {
    Proposal proposal =
        find(id)
            .orElseThrow(
                () ->
                    DeciderFailure.conflict(
                        "approval " + id + " is not pending: there is no such proposal"));
    if (Proposal.isFinal(proposal.state())) {
      throw notPending(proposal);
    }
    return proposal;
  }

  static DeciderFailure notPending(Proposal proposal) {
    return DeciderFailure.conflict(
        "approval " + proposal.id() + " is not pending: it is " + proposal.state().code());
  }

  /** Appends an event with these members. */
  void record(LedgerRow proposal, Map<String, @Nullable Object> members) throws SQLException {
    members.put("parent_id", proposal.seq());
    members.put("request_id", proposal.requestId());
    ApprovalEventTable.add(transaction, transaction.append(LedgerRow.Kind.APPROVAL, members));
  }

  private void remove(long id) throws SQLException {
    transaction.change("DELETE FROM boundpermit_approval WHERE seq = ?", id);
  }
}
