package dev.boundpermit.verifier;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.audit.Mode;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.verifier.internal.rule.RuleLabel;
import dev.boundpermit.verifier.trust.Limit;
import dev.boundpermit.verifier.trust.LimitRule;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Step 12: the recipient's own rules allow the call. It is the only step that has modes. */
final class PolicyStep {
  record CodeRule(RuleLabel label, LocalPolicy policy) {}

  /**
   * How one rule answered.
   *
   * @param reason why it objected or failed, with nothing of the request in it; null if it allowed
   */
  record Result(RuleLabel rule, boolean failed, @Nullable String reason) {}

  /** Says, or throws, why a call is not allowed. */
  private interface Check {
    Optional<String> objection(Call call) throws Exception;
  }

  private record Rule(RuleLabel label, Predicate<String> coversType, Check check) {}

  private final List<Rule> rules = new ArrayList<>();

  PolicyStep(List<LimitRule> inTrust, List<CodeRule> inCode) {
    for (LimitRule rule : inTrust) {
      rules.add(
          new Rule(
              new RuleLabel(rule.name(), rule.version(), rule.mode()),
              rule.limits()::containsKey,
              call -> outside(requireNonNull(rule.limits().get(call.actionType())), call)));
    }
    for (CodeRule rule : inCode) {
      rules.add(
          new Rule(
              rule.label(),
              type -> true,
              call -> rule.policy().allows(call) ? Optional.empty() : Optional.of("not allowed")));
    }
    rules.removeIf(rule -> rule.label().mode() == Mode.OFF);
  }

  /** Observed rules run after a block too, so that their counts do not depend on their place. */
  void check(Call call) throws Stop {
    Stop first = null;
    for (Rule rule : rules) {
      boolean enforced = rule.label().mode() == Mode.ENFORCE;
      if ((first == null || !enforced) && rule.coversType().test(call.actionType())) {
        try {
          run(rule, call);
        } catch (Stop stop) {
          first = enforced ? stop : first;
        }
      }
    }
    if (first != null) {
      throw first;
    }
  }

  private static void run(Rule rule, Call call) throws Stop {
    Optional<String> objection;
    try {
      objection =
          Stop.unlessAnswered(
              Step.POLICY, Dependency.LOCAL_POLICY, () -> rule.check().objection(call));
    } catch (Stop stop) {
      // An exception's message may quote the action.
      Throwable cause = ((CouldNotCheck) stop.verdict).cause().orElseThrow();
      call.trace.rules.add(new Result(rule.label(), true, cause.getClass().getName()));
      throw stop;
    }
    call.trace.rules.add(new Result(rule.label(), false, objection.orElse(null)));
    if (objection.isPresent()) {
      throw Stop.refused(
          Step.POLICY,
          Reason.LOCAL_POLICY,
          "the rule " + rule.label().name() + " objects: " + Text.printable(objection.get()));
    }
  }

  private static Optional<String> outside(List<Limit> limits, Call call) {
    return limits.stream()
        .filter(
            limit -> !limit.allows(LimitCheck.valueAt(limit.actionAt(), call.action().members())))
        .findFirst()
        .map(limit -> "outside the limit at " + limit.actionAt());
  }
}
