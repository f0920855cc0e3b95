package dev.boundpermit.decider;

import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.decider.internal.policy.Amounts;
import dev.boundpermit.decider.internal.policy.Rule;
import dev.boundpermit.decider.internal.policy.Rules;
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
final class Deciding {
  /** About what a decision stores besides the caller's text. */
  private static final int FIXED_BYTES = 2048;

  private final Minter minter;
  private final Caller caller;
  private final ActionRequest request;
  private final @Nullable Set<String> connectors;
  private final @Nullable RateLimit rateLimit;
  private final String fingerprint;
  private final Minter.Presenter presenter;
  private final Assessment expected;
  private final CallerText whole;
  private final CallerText shortened;

  /**
   * Does the work that needs no transaction.
   *
   * @param connectors the types of action that the executor can run, if it is the executor who asks
   * @param rateLimit null if it is an admin who asks
   */
  Deciding(
      Minter minter,
      Rules expected,
      Caller caller,
      ActionRequest request,
      @Nullable Set<String> connectors,
      @Nullable RateLimit rateLimit) {
    this.minter = minter;
    this.caller = caller;
    this.request = request;
    this.connectors = connectors;
    this.rateLimit = rateLimit;
    this.expected = Assessment.of(expected, request);
    fingerprint = request.fingerprint(caller.name);
    presenter = minter.presenter(caller, request);
    whole = CallerText.of(request, presenter);
    shortened = whole.shortened(fingerprint);
  }

  /** The answer is put together later, so that other writers do not wait for that. */
  Supplier<Decision> in(Book book) throws SQLException {
    Requests requests = new Requests(book);
    Optional<Requests.Seen> seen = requests.find(request.id.toString());
    if (seen.isPresent()) {
      return new Repeats(book, minter.issuer()).answer(request, fingerprint, seen.get());
    }
    Proposals proposals = new Proposals(book);
    Proposal resumed = proposals.resumedBy(request, fingerprint).orElse(null);
    Proposal granted =
        resumed != null && resumed.state() == Approval.State.GRANTED ? resumed : null;
    long undoOf =
        request.undoOf == 0 && granted != null ? granted.row().number("undo_of") : request.undoOf;
    Row undone = undoOf == 0 ? null : requests.undoable(undoOf, caller.name);

    Assessment action = expected.under(Versions.usable(book));
    Circumstances given = circumstances(book, action, resumed);
    Counters counters = new Counters(book);
    Ruling ruling = Order.rule(action, given, counters);
    boolean passed = ruling.reason() == Reason.PASSED;
    boolean proposes =
        ruling.reason().leadsTo == Decision.Kind.PROPOSED
            && given.approval() != Approval.State.PENDING;
    // At tier 0 the record is the whole purpose of the call.
    CallerText text = passed || proposes || ruling.reason() == Reason.OBSERVE ? whole : shortened;
    if (rateLimit != null) {
      rateLimit.require(caller, FIXED_BYTES + text.bytes(), book.now);
    }
    // The executor presents no permit. With none minted, its own report may release the money.
    MintedPermit minted =
        passed
                && connectors == null
                && action.rule().orElseThrow().presentation().permitType() != null
            ? minter.mint(book, action, ruling.tier(), presenter)
            : null;
    String permit = minted == null ? null : minted.token();

    Map<String, @Nullable Object> members = members(action, ruling);
    members.putAll(text.members());
    members.putAll(given.json());
    members.put("undo_of", undone == null ? null : undone.seq());
    if (resumed != null) {
      members.putAll(ofResumed(resumed, ruling));
    } else if (proposes && request.approval != 0) {
      members.put(
          "detail",
          (ruling.detail().isEmpty() ? "" : ruling.detail() + "; ")
              + "the approval_ref names no approval of this caller for this action, so this is a new one");
    }
    if (passed) {
      members.putAll(ofHolds(book, ruling.holds(), counters));
      members.putAll(ofIntent(action.rule().orElseThrow(), ruling, given, minted));
    }
    Row row = book.append(passed ? Row.Kind.EXEC_INTENT : Row.Kind.DECISION, members);
    requests.add(request.id.toString(), fingerprint, row);
    if (granted != null) {
      proposals.use(granted, row);
    }
    if (passed) {
      counters.reserve(ruling.holds());
      new Intents(book).open(row, permit);
      if (minted != null && action.rule().orElseThrow().presentation().statusChecked()) {
        new Revocations(book).enter(row.seq(), request.type, minted.expiresAt());
      }
      if (undone != null) {
        requests.undone(undone, row);
      }
    } else if (proposes) {
      proposals.open(row);
    }
    return () -> Decision.first(row, permit, minter.issuer());
  }

  private Circumstances circumstances(Book book, Assessment action, @Nullable Proposal resumed)
      throws SQLException {
    return new Circumstances(
        book.now.atZone(book.zone),
        book.laterDays(),
        resumed == null ? null : resumed.state(),
        book.killSwitch,
        presenter.obstacle(),
        minter.canRevoke(),
        connectors == null
            || action.rule().map(Rule::undoCommand).map(connectors::contains).orElse(true));
  }

  private Map<String, @Nullable Object> members(Assessment action, Ruling ruling) {
    Decision.Kind kind = ruling.reason().leadsTo;
    Budget budget = ruling.budget();
    return JsonValues.members(
        "request_id", request.id.toString(),
        "decide_principal", caller.name,
        "source", request.source,
        "presenter_key_thumbprint", presenter.thumbprint(),
        "policy_version", action.rules().version(),
        "effects", action.effects(),
        // In onedoor's rows, and so in a reference, a permission is called executed.
        "decision", (kind == Decision.Kind.PERMITTED ? Decision.Kind.EXECUTED : kind).code(),
        "reason_code", ruling.reason().code(),
        "detail", ruling.detail(),
        "nominal_tier", action.rule().map(Rule::tier).orElse(Rule.CONFIRM),
        "effective_tier", ruling.tier(),
        "budget", budget == null ? null : budget.json());
  }

  /** Returns the members that tie a decision to the approval that its request brought. */
  private static Map<String, @Nullable Object> ofResumed(Proposal resumed, Ruling ruling) {
    boolean proposed = ruling.reason().leadsTo == Decision.Kind.PROPOSED;
    return switch (resumed.state()) {
      case GRANTED -> JsonValues.members("resumes_audit_id", resumed.id());
      case PENDING -> JsonValues.members("approval_id", proposed ? resumed.id() : null);
      case DENIED ->
          JsonValues.members(
              "earlier_approval_id",
              resumed.id(),
              "detail",
              ruling.reason() == Reason.APPROVAL_DENIED ? resumed.denial() : ruling.detail());
      case EXPIRED, CANCELLED, USED -> JsonValues.members("earlier_approval_id", resumed.id());
    };
  }

  /** The row says what the counters and the zone were, so that a verifier can hold it to them. */
  private static Map<String, @Nullable Object> ofHolds(
      Book book, List<Spending.Hold> holds, Counters counters) throws SQLException {
    List<String> consumed = new ArrayList<>();
    for (Spending.Hold hold : holds) {
      consumed.add(Amounts.text(counters.total(hold.name(), hold.period())));
    }
    return JsonValues.members(
        "held", holds.stream().map(Spending.Hold::json).toList(),
        "consumed", consumed,
        "zone", book.zone.getId());
  }

  private Map<String, @Nullable Object> ofIntent(
      Rule rule, Ruling ruling, Circumstances given, @Nullable MintedPermit permit) {
    boolean undoable = ruling.tier() == Rule.AUTOMATIC && !given.approved();
    Map<String, @Nullable Object> members =
        JsonValues.members(
            "undo_until",
            undoable ? given.now().toInstant().plusSeconds(rule.undoSeconds()).toString() : null,
            "compensating_command",
            rule.undoCommand(),
            "present_bound",
            rule.presentation().audience());
    if (permit != null) {
      members.put("permit_id", permit.id());
      members.put("permit_digest", Intents.digest(permit.token()));
      members.put("status_checked", rule.presentation().statusChecked() ? true : null);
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
