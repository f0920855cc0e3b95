package dev.boundpermit.decider;

import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.decider.internal.engine.DecisionKinds;
import dev.boundpermit.decider.internal.engine.ExplainedDecision;
import java.util.List;
import java.util.Optional;

/**
 * How the decider would answer a request now: which checks ran, what each saw, and what decided.
 * Immutable.
 */
public final class Explanation {
  /**
   * What one check saw. A check that looks at several things, such as several limits, has a step
   * for each.
   *
   * @param seen a clause for people, whose wording may change
   */
  public record Step(Check check, String seen) {}

  private final ExplainedDecision explained;

  Explanation(ExplainedDecision explained) {
    this.explained = explained;
  }

  /** Returns the steps before the one that decided, in their order. */
  public List<Step> steps() {
    return explained.passed().stream().map(entry -> new Step(entry.check(), entry.seen())).toList();
  }

  /** Returns the check that decided. It is empty if every check passed. */
  public Optional<Check> decidedBy() {
    return reason() == Reason.PASSED ? Optional.empty() : Optional.of(explained.result().check());
  }

  /** Returns what would be decided. */
  public Decision.Kind kind() {
    return DecisionKinds.of(reason());
  }

  /** Returns the reason for it. */
  public Reason reason() {
    return explained.result().reason();
  }

  /** Returns what the deciding check saw, which may be empty. */
  public String detail() {
    return explained.result().detail();
  }

  /** Returns the cap or limit that the action would exceed, if that is what decided. */
  public Optional<Budget> budget() {
    return Optional.ofNullable(explained.result().exceeded())
        .map(budget -> new Budget(new Fields(budget.json())));
  }

  /** Returns the version of the policies that would decide. */
  public String policyVersion() {
    return explained.version();
  }
}
