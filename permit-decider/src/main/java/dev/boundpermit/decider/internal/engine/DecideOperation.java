package dev.boundpermit.decider.internal.engine;

import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.decider.Approval;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.Reason;
import dev.boundpermit.decider.internal.ledger.CallerText;
import dev.boundpermit.decider.internal.ledger.IntentRows;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.ledger.Proposal;
import dev.boundpermit.decider.internal.ledger.RequestedAction;
import dev.boundpermit.decider.internal.ledger.ReservedAmount;
import dev.boundpermit.decider.internal.policy.Amounts;
import dev.boundpermit.decider.internal.policy.Rule;
import dev.boundpermit.decider.internal.policy.Rules;
import dev.boundpermit.decider.internal.store.CounterTable;
import dev.boundpermit.decider.internal.store.DeciderTransaction;
import dev.boundpermit.decider.internal.store.IntentTable;
import dev.boundpermit.decider.internal.store.PolicyVersionTable;
import dev.boundpermit.decider.internal.store.ProposalTable;
import dev.boundpermit.decider.internal.store.RequestTable;
import dev.boundpermit.decider.internal.store.RevocationTable;
import dev.boundpermit.issuer.MintedPermit;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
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

  /**
   * Decides inside a transaction. The returned supplier builds the answer after the commit, so that
   * other writers do not wait for that.
   */
  public Supplier<DecisionAnswer> run(DeciderTransaction transaction) throws SQLException {
    RequestTable requests = new RequestTable(transaction);
    Optional<RequestTable.KnownRequest> known = requests.find(request.id().toString());
    if (known.isPresent()) {
      return new RepeatedRequests(transaction, minter.issuer())
          .answer(request, fingerprint, known.get());
    }
    ProposalTable proposals = new ProposalTable(transaction);
    Proposal resumed = proposals.resumedBy(request, fingerprint).orElse(null);
    Proposal granted =
        resumed != null && resumed.state() == Approval.State.GRANTED ? resumed : null;
    long undoOf =
        request.undoOf() == 0 && granted != null
            ? granted.row().number("undo_of")
            : request.undoOf();
    LedgerRow undone =
        undoOf == 0 ? null : new UndoCheck(transaction).undoable(undoOf, caller.name());

    ActionAssessment action = expected.under(new PolicyVersionTable(transaction).usable());
    DecisionContext context = decisionContext(transaction, action, resumed);
    CounterTable counters = new CounterTable(transaction);
    PolicyResult result = PolicyEvaluator.evaluate(action, context, counters);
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

    Map<String, @Nullable Object> members = members(action, result);
    members.putAll(text.members());
    members.putAll(context.json());
    members.put("undo_of", undone == null ? null : undone.seq());
    if (resumed != null) {
      members.putAll(ofResumed(resumed, result));
    } else if (proposes && request.approval() != 0) {
      members.put(
          "detail",
          (result.detail().isEmpty() ? "" : result.detail() + "; ")
              + "the approval_ref names no approval of this caller for this action, so this is a new one");
    }
    if (passed) {
      members.putAll(ofReserved(transaction, result.reserved(), counters));
      members.putAll(ofIntent(action.rule().orElseThrow(), result, context, minted));
    }
    LedgerRow row =
        transaction.append(passed ? LedgerRow.Kind.EXEC_INTENT : LedgerRow.Kind.DECISION, members);
    requests.add(request.id().toString(), fingerprint, row);
    if (granted != null) {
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

  private DecisionContext decisionContext(
      DeciderTransaction transaction, ActionAssessment action, @Nullable Proposal resumed)
      throws SQLException {
    return new DecisionContext(
        transaction.now().atZone(transaction.zone()),
        transaction.laterDays(),
        resumed == null ? null : resumed.state(),
        transaction.killSwitch(),
        presenter.whyNoPermit(),
        minter.canRevoke(),
        connectors == null
            || action.rule().map(Rule::undoCommand).map(connectors::contains).orElse(true));
  }

  private Map<String, @Nullable Object> members(ActionAssessment action, PolicyResult result) {
    Decision.Kind kind = DecisionKinds.of(result.reason());
    ExceededCap exceeded = result.exceeded();
    return JsonValues.members(
        "request_id", request.id().toString(),
        "decide_principal", caller.name(),
        "source", request.source(),
        "presenter_key_thumbprint", presenter.thumbprint(),
        "policy_version", action.rules().version(),
        "effects", action.effects(),
        // onedoor stores a permitted action as "executed", and decision references must match its
        // rows.
        "decision", (kind == Decision.Kind.PERMITTED ? Decision.Kind.EXECUTED : kind).code(),
        "reason_code", result.reason().code(),
        "detail", result.detail(),
        "nominal_tier", action.rule().map(Rule::tier).orElse(Rule.CONFIRM),
        "effective_tier", result.tier(),
        "budget", exceeded == null ? null : exceeded.json());
  }

  /** Returns the members that tie a decision to the approval that its request brought. */
  private static Map<String, @Nullable Object> ofResumed(Proposal resumed, PolicyResult result) {
    boolean proposed = DecisionKinds.of(result.reason()) == Decision.Kind.PROPOSED;
    return switch (resumed.state()) {
      case GRANTED -> JsonValues.members("resumes_audit_id", resumed.id());
      case PENDING -> JsonValues.members("approval_id", proposed ? resumed.id() : null);
      case DENIED ->
          JsonValues.members(
              "earlier_approval_id",
              resumed.id(),
              "detail",
              result.reason() == Reason.APPROVAL_DENIED ? resumed.denial() : result.detail());
      case EXPIRED, CANCELLED, USED -> JsonValues.members("earlier_approval_id", resumed.id());
    };
  }

  /**
   * Returns the members that record what was reserved, and the counters and time zone at that
   * moment. A ledger check compares these with the earlier rows.
   */
  private static Map<String, @Nullable Object> ofReserved(
      DeciderTransaction transaction, List<ReservedAmount> reserved, CounterTable counters)
      throws SQLException {
    List<String> consumed = new ArrayList<>();
    for (ReservedAmount amount : reserved) {
      consumed.add(Amounts.text(counters.total(amount.name(), amount.period())));
    }
    return JsonValues.members(
        "held", reserved.stream().map(ReservedAmount::json).toList(),
        "consumed", consumed,
        "zone", transaction.zone().getId());
  }

  private Map<String, @Nullable Object> ofIntent(
      Rule rule, PolicyResult result, DecisionContext context, @Nullable MintedPermit permit) {
    boolean undoable = result.tier() == Rule.AUTOMATIC && !context.approved();
    Map<String, @Nullable Object> members =
        JsonValues.members(
            "undo_until",
            undoable ? context.now().toInstant().plusSeconds(rule.undoSeconds()).toString() : null,
            "compensating_command",
            rule.undoCommand(),
            "present_bound",
            rule.permitSettings().audience());
    if (permit != null) {
      members.put("permit_id", permit.id());
      members.put("permit_digest", IntentRows.permitDigest(permit.token()));
      members.put("status_checked", rule.permitSettings().statusChecked() ? true : null);
      if (presenter.claimed() != null) {
        members.put(
            "detail",
            "the permit's subject is the caller's own name, "
                + presenter.id()
                + ": only a gateway may name another presenter_id");
      }
    }
    return members;
  }
}
