package dev.boundpermit.decider.internal.engine;

import dev.boundpermit.decider.Approval;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.Reason;
import dev.boundpermit.decider.internal.ledger.CallerText;
import dev.boundpermit.decider.internal.ledger.GrantTally;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.ledger.Proposal;
import dev.boundpermit.decider.internal.ledger.RequestedAction;
import dev.boundpermit.decider.internal.policy.ApprovalRule;
import dev.boundpermit.decider.internal.policy.Rule;
import dev.boundpermit.decider.internal.policy.Rules;
import dev.boundpermit.decider.internal.store.ClockStep;
import dev.boundpermit.decider.internal.store.CounterTable;
import dev.boundpermit.decider.internal.store.DeciderStore;
import dev.boundpermit.decider.internal.store.DeciderTransaction;
import dev.boundpermit.decider.internal.store.ExpectedReads;
import dev.boundpermit.decider.internal.store.IntentTable;
import dev.boundpermit.decider.internal.store.PolicyVersionTable;
import dev.boundpermit.decider.internal.store.ProposalTable;
import dev.boundpermit.decider.internal.store.RequestTable;
import dev.boundpermit.decider.internal.store.RevocationTable;
import dev.boundpermit.issuer.MintedPermit;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides one request. It answers a retry from the earlier decision. Otherwise it asks {@link
 * PolicyEvaluator}, mints the permit, appends the ledger row and updates the tables.
 */
public final class DecideOperation {
  /** About what a decision stores besides the caller's text. */
  private static final int FIXED_BYTES = 2048;

  private final PermitMinter minter;
  private final CallerIdentity caller;
  private final RequestedAction request;
  private final @Nullable Set<String> connectors;
  private final @Nullable RateLimit rateLimit;
  private final String fingerprint;
  private final PermitMinter.Presenter presenter;
  private final ActionAssessment expected;
  private final CallerText whole;
  private final CallerText shortened;

  /**
   * Does the work that needs no transaction.
   *
   * @param connectors the types of action that the executor can run, if it is the executor who asks
   * @param rateLimit null if it is an admin who asks
   */
  public DecideOperation(
      PermitMinter minter,
      Rules expected,
      CallerIdentity caller,
      RequestedAction request,
      @Nullable Set<String> connectors,
      @Nullable RateLimit rateLimit) {
    this.minter = minter;
    this.caller = caller;
    this.request = request;
    this.connectors = connectors;
    this.rateLimit = rateLimit;
    this.expected = ActionAssessment.of(expected, request);
    fingerprint = request.fingerprint(caller.name());
    presenter = minter.presenter(caller, request);
    whole = CallerText.of(request, presenter.id(), presenter.claimed());
    shortened = whole.shortened(fingerprint);
  }

  /** Finds out what {@link #run} will probably read, by deciding as if nothing were spent. */
  public ExpectedReads expectedReads(DeciderStore store) {
    ExpectedReads reads = ExpectedReads.ofDecision(request);
    DecisionContext context =
        new DecisionContext(
            caller.name(),
            store.lastPrincipals().groupsOfCaller(caller.name()),
            store.probableNow(),
            ClockStep.Last.NEVER,
            request.approval() == 0 ? null : Approval.State.GRANTED,
            false,
            presenter.whyNoPermit(),
            minter.canRevoke(),
            true);
    try {
      reads.addWindowsOf(
          new PolicyEvaluator(expected, context, reads.notingCounters(), CheckLog.NONE)
              .evaluate()
              .reserved());
    } catch (SQLException | RuntimeException underTheseRules) {
      // The rules in force may be others, or the request a retry. The real decision will say.
    }
    return reads;
  }

  /**
   * Decides inside a transaction. The returned supplier builds the answer after the commit, so that
   * other writers do not wait for that.
   */
  public Supplier<DecisionAnswer> run(DeciderTransaction transaction) throws SQLException {
    CallerIdentity current = caller.current(transaction);
    if (!current.equals(caller)) {
      return new DecideOperation(minter, expected.rules(), current, request, connectors, rateLimit)
          .run(transaction);
    }
    RequestTable requests = new RequestTable(transaction);
    Optional<RequestTable.KnownRequest> known = requests.find(request.id().toString());
    if (known.isEmpty() && request.hasKeyedId()) {
      known = new KeyedRequests(transaction).repeatedBy(request, caller.name());
    }
    if (known.isPresent()) {
      return new RepeatedRequests(transaction, minter.issuer())
          .answer(request, fingerprint, known.get());
    }
    ProposalTable proposals = new ProposalTable(transaction);
    ActionAssessment action = expected.under(new PolicyVersionTable(transaction).usable());
    Proposal resumed = resumed(transaction, action);
    Proposal granted =
        resumed != null && resumed.state() == Approval.State.GRANTED ? resumed : null;
    long undoOf =
        request.undoOf() == 0 && granted != null
            ? granted.row().number("undo_of")
            : request.undoOf();
    LedgerRow undone =
        undoOf == 0 ? null : new UndoCheck(transaction).undoable(undoOf, caller.name());
    DecisionContext context = decisionContext(transaction, action, resumed);
    CounterTable counters = new CounterTable(transaction);
    PolicyResult result = new PolicyEvaluator(action, context, counters, CheckLog.NONE).evaluate();
    boolean passed = result.reason() == Reason.PASSED;
    boolean proposes =
        DecisionKinds.of(result.reason()) == Decision.Kind.PROPOSED
            && context.approval() != Approval.State.PENDING;
    // A denial or a dry run stores only the start of long text. Tier 0 stores all of it, because
    // its only purpose is to record the request.
    CallerText text = passed || proposes || result.reason() == Reason.OBSERVE ? whole : shortened;
    if (rateLimit != null) {
      rateLimit.require(caller, FIXED_BYTES + text.bytes(), transaction.now());
    }
    // The executor shows no permit to anyone, so none is minted for it. Its own report can then
    // release the money.
    MintedPermit minted =
        passed
                && connectors == null
                && action.rule().orElseThrow().permitSettings().permitType() != null
            ? minter.mint(transaction, action, result.tier(), presenter)
            : null;
    String permit = minted == null ? null : minted.token();

    DecisionMembers parts = new DecisionMembers(action, context, presenter, result);
    Map<String, @Nullable Object> members = parts.common();
    members.putAll(text.members());
    members.putAll(context.json());
    members.put("undo_of", undone == null ? null : undone.seq());
    if (resumed != null) {
      members.putAll(parts.ofResumed(resumed, tally(transaction, action, resumed)));
    } else if (proposes && request.approval() != 0) {
      members.put(
          "detail",
          (result.detail().isEmpty() ? "" : result.detail() + "; ")
              + "the approval_ref names no approval of this caller for this action, so this is a new one");
    }
    if (passed) {
      members.putAll(parts.ofReserved(counters));
      members.putAll(parts.ofIntent(minted));
    } else if (proposes) {
      members.putAll(parts.ofProposal(fingerprint));
    }
    LedgerRow row =
        transaction.append(passed ? LedgerRow.Kind.EXEC_INTENT : LedgerRow.Kind.DECISION, members);
    requests.add(request.id().toString(), fingerprint, row);
    if (granted != null && parts.usesApproval()) {
      proposals.use(granted, row);
    }
    if (passed) {
      counters.reserve(result.reserved());
      new IntentTable(transaction).open(row, permit);
      if (minted != null && action.rule().orElseThrow().permitSettings().statusChecked()) {
        new RevocationTable(transaction).add(row.seq(), request.type(), minted.expiresAt());
      }
      if (undone != null) {
        requests.undone(undone, row);
      }
    } else if (proposes) {
      proposals.open(row);
    }
    return () -> DecisionAnswer.first(row, permit, minter.issuer());
  }

  /** Runs the checks that {@link #run} would run on a new request, and changes nothing. */
  public ExplainedDecision explain(DeciderTransaction transaction) throws SQLException {
    CallerIdentity current = caller.current(transaction);
    if (!current.equals(caller)) {
      return new DecideOperation(minter, expected.rules(), current, request, connectors, rateLimit)
          .explain(transaction);
    }
    ActionAssessment action = expected.under(new PolicyVersionTable(transaction).usable());
    CheckLog log = CheckLog.kept();
    PolicyResult result =
        new PolicyEvaluator(
                action,
                decisionContext(transaction, action, resumed(transaction, action)),
                new CounterTable(transaction),
                log)
            .evaluate();
    return new ExplainedDecision(action.rules().version(), log.entries(), result);
  }

  /**
   * Returns the proposal that the request brings, as pending if its grants are not enough. Its rows
   * should say so already, but the index that leads to them is not signed.
   */
  private @Nullable Proposal resumed(DeciderTransaction transaction, ActionAssessment action)
      throws SQLException {
    Proposal proposal = new ProposalTable(transaction).resumedBy(request, fingerprint).orElse(null);
    return proposal != null
            && proposal.state() == Approval.State.GRANTED
            && !tally(transaction, action, proposal).isEnough()
        ? new Proposal(proposal.row(), Approval.State.PENDING, proposal.events())
        : proposal;
  }

  private static GrantTally tally(
      DeciderTransaction transaction, ActionAssessment action, Proposal proposal)
      throws SQLException {
    return new GrantTally(
        ApprovalRule.quorums(action.approval()), proposal.grants(), transaction.principals());
  }

  private DecisionContext decisionContext(
      DeciderTransaction transaction, ActionAssessment action, @Nullable Proposal resumed)
      throws SQLException {
    return new DecisionContext(
        caller.name(),
        transaction.principals().groupsOfCaller(caller.name()),
        transaction.now().atZone(transaction.zone()),
        transaction.lastClockStep(),
        resumed == null ? null : resumed.state(),
        transaction.killSwitch(),
        presenter.whyNoPermit(),
        minter.canRevoke(),
        connectors == null
            || action.rule().map(Rule::undoCommand).map(connectors::contains).orElse(true));
  }
}
