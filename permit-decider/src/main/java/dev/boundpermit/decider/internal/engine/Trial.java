package dev.boundpermit.decider.internal.engine;

import dev.boundpermit.core.internal.json.PinnedTool;
import dev.boundpermit.decider.Check;
import dev.boundpermit.decider.internal.ledger.GrantTally;
import dev.boundpermit.decider.internal.ledger.InMemorySpending;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.ledger.RequestedAction;
import dev.boundpermit.decider.internal.ledger.ReservedAmount;
import dev.boundpermit.decider.internal.ledger.Spending;
import dev.boundpermit.decider.internal.policy.ApprovalRule;
import dev.boundpermit.decider.internal.policy.Ceiling;
import dev.boundpermit.decider.internal.policy.Rule;
import dev.boundpermit.decider.internal.policy.Rules;
import dev.boundpermit.decider.internal.policy.Window;
import dev.boundpermit.decider.internal.store.ClockStep;
import dev.boundpermit.decider.internal.store.CounterTable;
import dev.boundpermit.decider.internal.store.DeciderTransaction;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Runs the checks for one request under rules that need not be in force. It changes nothing. */
public record Trial(DeciderTransaction transaction, Rules rules) {
  /**
   * Decides with today's counters, as for an agent that names the right recipient, key and tool.
   */
  public ExplainedDecision ofNew(String caller, RequestedAction asked) throws SQLException {
    Optional<Rule> rule = rules.rule(asked.type());
    RequestedAction request =
        new RequestedAction(
            asked.type(),
            asked.paramsJson(),
            asked.params(),
            asked.id(),
            asked.rationale(),
            asked.source(),
            0,
            rule.map(known -> known.permitSettings().audience()).orElse(null),
            null,
            null,
            rule.map(Rule::tool).map(PinnedTool::digest).orElse(null),
            0,
            false);
    DecisionContext context =
        new DecisionContext(
            caller,
            transaction.principals().groupsOfCaller(caller),
            transaction.now().atZone(transaction.zone()),
            transaction.lastClockStep(),
            null,
            transaction.killSwitch(),
            null,
            true,
            true);
    return run(ActionAssessment.of(rules, request), context, new CounterTable(transaction));
  }

  /**
   * Decides a past request in its own circumstances. Of the budgets, only those are known that its
   * row has recorded, and the others count as unused.
   */
  public ExplainedDecision ofPast(LedgerRow row) throws SQLException {
    ActionAssessment action = ActionAssessment.of(rules, RequestedAction.askedAgain(row, 0));
    DecisionContext context =
        DecisionContext.recorded(
            row,
            row.optional("zone").map(ZoneId::of).orElse(transaction.zone()),
            ClockStep.Last.NEVER);
    if (context.approved()
        && !GrantTally.needs(row).containsAll(ApprovalRule.quorums(action.approval()))) {
      context = context.stillPending();
    }
    ExplainedDecision explained = run(action, context, recordedSpending(row, action, context));
    boolean knowsEveryBudget =
        row.has("consumed") && rules.version().equals(row.string("policy_version"));
    return new ExplainedDecision(
        explained.version(),
        explained.passed().stream()
            .filter(step -> knowsEveryBudget || step.check() != Check.BUDGET)
            .toList(),
        explained.result());
  }

  private static Spending recordedSpending(
      LedgerRow row, ActionAssessment action, DecisionContext context) throws SQLException {
    Map<String, String> byCounter = new HashMap<>();
    List<String> consumed = row.strings("consumed");
    for (int i = 0; i < consumed.size(); i++) {
      byCounter.putIfAbsent(ReservedAmount.of(row, "held").get(i).name(), consumed.get(i));
    }
    Spending spent = new InMemorySpending();
    for (Ceiling ceiling : action.ceilings(row.caller())) {
      String used =
          row.object("budget")
              .filter(budget -> budget.string("name").equals(ceiling.name()))
              .filter(budget -> budget.string("window").equals(ceiling.window().text()))
              .map(budget -> budget.string("consumed"))
              .orElse(byCounter.getOrDefault(ceiling.counter(), "0"));
      BigDecimal amount = new BigDecimal(used);
      spent.reserve(
          List.of(
              ceiling.window() instanceof Window.Rolling rolling
                  ? ReservedAmount.rolling(
                      ceiling, rolling.span().length(), row.createdAt(), amount)
                  : new ReservedAmount(
                      ceiling.counter(),
                      ((Window.Calendar) ceiling.window()).period(context.now().toLocalDate()),
                      amount,
                      ceiling.isMoney(),
                      null)));
    }
    return spent;
  }

  private ExplainedDecision run(ActionAssessment action, DecisionContext context, Spending spent)
      throws SQLException {
    CheckLog log = CheckLog.kept();
    PolicyResult result = new PolicyEvaluator(action, context, spent, log).evaluate();
    return new ExplainedDecision(rules.version(), log.entries(), result);
  }
}
