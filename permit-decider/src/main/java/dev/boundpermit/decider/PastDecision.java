package dev.boundpermit.decider;

import dev.boundpermit.decider.internal.engine.DecisionAnswer;
import dev.boundpermit.decider.internal.ledger.CallerText;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.ledger.RequestedAction;
import dev.boundpermit.decider.internal.policy.Rule;
import dev.boundpermit.decider.internal.policy.Rules;
import dev.boundpermit.decider.internal.store.DeciderTransaction;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Optional;

/**
 * A request and its answer, as the ledger has them. Immutable. An agent wrote its text, so escape
 * the text when you show it.
 */
public final class PastDecision {
  final LedgerRow row;
  private final Rules rules;

  PastDecision(DeciderTransaction transaction, LedgerRow row) throws SQLException {
    this.row = row;
    rules = transaction.rulesOf(row.string("policy_version"));
  }

  /** Returns the answer as it was given, without its permit. */
  public Decision answer() {
    return new Decision(DecisionAnswer.first(row, null, null));
  }

  /** Returns when it was decided. */
  public Instant at() {
    return row.createdAt();
  }

  /** Returns the name of the caller who asked. */
  public String caller() {
    return row.caller();
  }

  /** Returns the action's type. */
  public String actionType() {
    return row.string("action_type");
  }

  /** Returns what the request named as its source, such as {@code llm}. */
  public String source() {
    return row.string("source");
  }

  /** Returns the recipient that the request named. */
  public Optional<String> audience() {
    return row.optional("presented_audience");
  }

  /** Returns the request, unless it was so long that only its start was kept. */
  public Optional<ActionRequest> request() {
    return recorded().map(ActionRequest::new);
  }

  /** Returns a digest that is the same for equal actions, whoever asked for them. */
  public Optional<String> actionDigest() {
    return recorded().map(request -> request.fingerprint(""));
  }

  /** Returns its cost, if the policy that decided it has one and it could be read. */
  public Optional<Amount> cost() {
    return rules
        .rule(actionType())
        .flatMap(Rule::anyCost)
        .flatMap(where -> recorded().flatMap(request -> where.of(request.params())))
        .map(Amount::of);
  }

  private Optional<RequestedAction> recorded() {
    return CallerText.canReplay(row)
        ? Optional.of(RequestedAction.recorded(row))
        : Optional.empty();
  }
}
