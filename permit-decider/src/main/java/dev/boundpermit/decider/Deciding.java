package dev.boundpermit.decider;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.decider.internal.policy.Rule;
import dev.boundpermit.decider.internal.policy.Rules;
import dev.boundpermit.issuer.MintedPermit;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One request, from its id to its row: the order's ruling, and all that it changes. */
final class Deciding {
  private final Minter minter;
  private final Caller caller;
  private final ActionRequest request;
  private final Predicate<String> canRun;
  private final String fingerprint;
  private final Minter.Presenter presenter;
  private final Assessment expected;

  /** Does the work that needs no transaction. {@code canRun} knows the compensating commands. */
  Deciding(
      Minter minter,
      Rules expected,
      Caller caller,
      ActionRequest request,
      Predicate<String> canRun) {
    this.minter = minter;
    this.caller = caller;
    this.request = request;
    this.canRun = canRun;
    this.expected = Assessment.of(expected, request);
    fingerprint = request.fingerprint(caller.name);
    presenter = minter.presenter(caller, request);
  }

  /** The answer is put together later, so that other writers do not wait for that. */
  Supplier<Decision> in(Book book) throws SQLException {
    Requests requests = new Requests(book);
    Optional<Requests.Seen> seen = requests.find(request.id.toString());
    if (seen.isPresent()) {
      return repeat(book, seen.get());
    }
    Proposals proposals = new Proposals(book);
    Row approved =
        request.approval == 0
            ? null
            : proposals.granted(request.approval, fingerprint).orElse(null);
    long undoOf =
        request.undoOf == 0 && approved != null ? approved.number("undo_of") : request.undoOf;
    Row undone = undoOf == 0 ? null : requests.undoable(undoOf, caller.name);

    Assessment action = expected.under(book.rules());
    Circumstances given =
        new Circumstances(
            book.now.atZone(book.zone),
            approved != null,
            book.killSwitch,
            presenter.obstacle(),
            minter.canRevoke(),
            action.rule().map(Rule::undoCommand).map(canRun::test).orElse(true));
    Counters counters = new Counters(book);
    Ruling ruling = Order.rule(action, given, counters);
    boolean passed = ruling.reason() == Reason.PASSED;
    MintedPermit minted =
        passed && action.rule().orElseThrow().presentation().permitType() != null
            ? minter.mint(book, action, ruling.tier(), presenter)
            : null;
    String permit = minted == null ? null : minted.token();

    Map<String, @Nullable Object> members = members(action, ruling);
    members.putAll(given.json());
    members.put("resumes_audit_id", approved == null ? null : approved.seq());
    members.put("undo_of", undone == null ? null : undone.seq());
    if (passed) {
      members.putAll(ofIntent(action.rule().orElseThrow(), ruling, given, minted));
    }
    Row row = book.append(passed ? Row.Kind.EXEC_INTENT : Row.Kind.DECISION, members);
    requests.add(request.id.toString(), fingerprint, row);
    if (approved != null) {
      proposals.end(approved);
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
    } else if (ruling.reason().leadsTo == Decision.Kind.PROPOSED) {
      proposals.open(row);
    }
    return () -> Decision.first(row, permit, minter.issuer());
  }

  private Supplier<Decision> repeat(Book book, Requests.Seen seen) throws SQLException {
    if (!seen.fingerprint().equals(fingerprint)) {
      throw DeciderException.conflict(
          "the request id " + request.id + " was used for another action, or by another caller");
    }
    Row decided = book.row(seen.decision());
    Row latest = seen.result() == 0 ? decided : book.row(seen.result());
    String permit =
        new Intents(book).pending(seen.decision()).filter(token -> !token.isEmpty()).orElse(null);
    return () -> Decision.later(decided, latest, permit, minter.issuer());
  }

  private Map<String, @Nullable Object> members(Assessment action, Ruling ruling) {
    Decision.Kind kind = ruling.reason().leadsTo;
    Budget budget = ruling.budget();
    return JsonValues.members(
        "request_id", request.id.toString(),
        "decide_principal", caller.name,
        "action_type", request.type,
        "params_json", request.paramsJson,
        "rationale", request.rationale,
        "source", request.source,
        "presented_audience", request.audience,
        "presenter_id", presenter.id(),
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

  private static Map<String, @Nullable Object> ofIntent(
      Rule rule, Ruling ruling, Circumstances given, @Nullable MintedPermit permit) {
    boolean undoable = ruling.tier() == Rule.AUTOMATIC && !given.approved();
    return JsonValues.members(
        "held",
        ruling.holds().stream().map(Spending.Hold::json).toList(),
        "undo_until",
        undoable ? given.now().toInstant().plusSeconds(rule.undoSeconds()).toString() : null,
        "compensating_command",
        rule.undoCommand(),
        "present_bound",
        rule.presentation().audience(),
        "permit_id",
        permit == null ? null : permit.id(),
        "permit_digest",
        permit == null ? null : Digests.of(permit.token().getBytes(US_ASCII)));
  }
}
