package dev.boundpermit.verifier.internal.step;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.audit.Mode;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.verifier.Dependency;
import dev.boundpermit.verifier.Reason;
import dev.boundpermit.verifier.Step;
import dev.boundpermit.verifier.internal.context.Lookups;
import dev.boundpermit.verifier.internal.context.MatchedCall;
import dev.boundpermit.verifier.internal.context.RuleResult;
import dev.boundpermit.verifier.internal.context.StepFailure;
import dev.boundpermit.verifier.internal.rule.RuleLabel;
import dev.boundpermit.verifier.trust.Limit;
import dev.boundpermit.verifier.trust.LimitRule;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Step 12: the recipient's own rules allow the call. It is the only step whose checks can be
 * observed or switched off instead of enforced.
 */
public final class PolicyStep {

  /** Returns why a call is not allowed; empty if it is allowed. */
  private interface RuleCheck {
    Optional<String> objection(MatchedCall call) throws Exception;
  }

  private record ActiveRule(RuleLabel label, Predicate<String> coversType, RuleCheck check) {}

  private final List<ActiveRule> rules = new ArrayList<>();

  public PolicyStep(List<LimitRule> inTrust, List<Lookups.CodeRule> inCode) {
    for (LimitRule rule : inTrust) {
      rules.add(
          new ActiveRule(
              new RuleLabel(rule.name(), rule.version(), rule.mode()),
              rule.limits()::containsKey,
              call -> outside(requireNonNull(rule.limits().get(call.actionType())), call)));
    }
    for (Lookups.CodeRule rule : inCode) {
      rules.add(
          new ActiveRule(
              rule.label(),
              type -> true,
              call -> rule.policy().ask(call) ? Optional.empty() : Optional.of("not allowed")));
    }
    rules.removeIf(rule -> rule.label().mode() == Mode.OFF);
  }

  /**
   * Observed rules run even after an enforced one has refused, so that their counts do not depend
   * on their order.
   */
  public void check(MatchedCall call) throws StepFailure {
    StepFailure first = null;
    for (ActiveRule rule : rules) {
      boolean enforced = rule.label().mode() == Mode.ENFORCE;
      if ((first == null || !enforced) && rule.coversType().test(call.actionType())) {
        try {
          run(rule, call);
        } catch (StepFailure failure) {
          first = enforced ? failure : first;
        }
      }
    }
    if (first != null) {
      throw first;
    }
  }

  private static void run(ActiveRule rule, MatchedCall call) throws StepFailure {
    Optional<String> objection;
    try {
      objection =
          StepFailure.callHook(
              Step.POLICY, Dependency.LOCAL_POLICY, () -> rule.check().objection(call));
    } catch (StepFailure failure) {
      // Only the class is logged, since an exception's message may quote the action.
      Throwable cause = requireNonNull(failure.getCause());
      call.context()
          .ruleResults
          .add(new RuleResult(rule.label(), true, cause.getClass().getName()));
      throw failure;
    }
    call.context().ruleResults.add(new RuleResult(rule.label(), false, objection.orElse(null)));
    if (objection.isPresent()) {
      throw StepFailure.refused(
          Step.POLICY,
          Reason.LOCAL_POLICY,
          "the rule " + rule.label().name() + " objects: " + Text.printable(objection.get()));
    }
  }

  private static Optional<String> outside(List<Limit> limits, MatchedCall call) {
    return limits.stream()
        .flatMap(
            limit ->
                LimitedValues.violation(limit, limit.actionAt(), call.action().members()).stream())
        .findFirst()
        .map(violation -> "outside the limit at " + violation.pointer());
  }
}
