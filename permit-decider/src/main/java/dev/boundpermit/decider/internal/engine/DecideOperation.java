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

/** One request, from its id to its row: the order's ruling, and all that it changes. */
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

  /** The answer is put together later, so that other writers do not wait for that. */
  public Supplier<DecisionAnswer> run(DeciderTransaction transaction) throws SQLException {
    RequestTable requests = new RequestTable(transaction);
    Optional<RequestTable.KnownRequest> seen = requests.find(request.id().toString());
    if (seen.isPresent()) {
      return new RepeatedRequests(transaction, minter.issuer())
          .answer(request, fingerprint, seen.get());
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
    DecisionContext given = circumstances(transaction, action, resumed);
    CounterTable counters = new CounterTable(transaction);
    PolicyResult result = PolicyEvaluator.evaluate(action, given, counters);
    boolean passed = result.reason() == Reason.PASSED;
    boolean proposes =
        DecisionKinds.of(result.reason()) == Decision.Kind.PROPOSED
            && given.approval() != Approval.State.PENDING;
    // At tier 0 the record is the whole purpose of the call.
    CallerText text = passed || proposes || result.reason() == Reason.OBSERVE ? whole : shortened;
    if (rateLimit != null) {
      rateLimit.require(caller, FIXED_BYTES + text.bytes(), transaction.now());
    }
    // The executor presents no permit. With none minted, its own report may release the money.
    MintedPermit minted =
        passed
                && connectors == null
                && action.rule().orElseThrow().permitSettings().permitType() != null
            ? minter.mint(transaction, action, result.tier(), presenter)
            : null;
    String permit = minted == null ? null : minted.token();

    Map<String, @Nullable Object> members = members(action, result);
    members.putAll(text.members());
    members.putAll(given.json());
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
      members.putAll(ofHolds(transaction, result.holds(), counters));
      members.putAll(ofIntent(action.rule().orElseThrow(), result, given, minted));
    }
    LedgerRow row =
        transaction.append(passed ? LedgerRow.Kind.EXEC_INTENT : LedgerRow.Kind.DECISION, members);
    requests.add(request.id().toString(), fingerprint, row);
    if (granted != null) {
      proposals.use(granted, row);
    }
    if (passed) {
      counters.reserve(result.holds());
      new IntentTable(transaction).open(row, permit);
      if (minted != null && action.rule().orElseThrow().permitSettings().statusChecked()) {
        new RevocationTable(transaction).enter(row.seq(), request.type(), minted.expiresAt());
      }
      if (undone != null) {
        requests.undone(undone, row);
      }
    } else if (proposes) {
      proposals.open(row);
    }
    return () -> DecisionAnswer.first(row, permit, minter.issuer());
  }

  private DecisionContext circumstances(
      DeciderTransaction transaction, ActionAssessment action, @Nullable Proposal resumed)
      throws SQLException {
    return new DecisionContext(
        transaction.now().atZone(transaction.zone()),
        transaction.laterDays(),
        resumed == null ? null : resumed.state(),
        transaction.killSwitch(),
        presenter.obstacle(),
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
        // In onedoor's rows, and so in a reference, a permission is called executed.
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

  /** The row says what the counters and the zone were, so that a verifier can hold it to them. */
  private static Map<String, @Nullable Object> ofHolds(
      DeciderTransaction transaction, List<ReservedAmount> holds, CounterTable counters)
      throws SQLException {
    List<String> consumed = new ArrayList<>();
    for (ReservedAmount hold : holds) {
      consumed.add(Amounts.text(counters.total(hold.name(), hold.period())));
    }
    return JsonValues.members(
        "held", holds.stream().map(ReservedAmount::json).toList(),
        "consumed", consumed,
        "zone", transaction.zone().getId());
  }

  private Map<String, @Nullable Object> ofIntent(
      Rule rule, PolicyResult result, DecisionContext given, @Nullable MintedPermit permit) {
    boolean undoable = result.tier() == Rule.AUTOMATIC && !given.approved();
    Map<String, @Nullable Object> members =
        JsonValues.members(
            "undo_until",
            undoable ? given.now().toInstant().plusSeconds(rule.undoSeconds()).toString() : null,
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
