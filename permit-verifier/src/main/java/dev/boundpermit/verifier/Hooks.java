package dev.boundpermit.verifier;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.verifier.trust.Trust;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The user's own code, which a verifier keeps when its trust is replaced. */
record Hooks(
    @Nullable PresenterKeys presenterKeys,
    Map<String, ActionRule> actionRules,
    @Nullable StatusCheck status,
    @Nullable MandateEvaluator mandates,
    List<PolicyStep.CodeRule> rules) {

  void requireFit(Trust trust) {
    for (String type : actionRules.keySet()) {
      if (!trust.actionTypes().containsKey(type)) {
        throw new IllegalStateException(
            "actionRule names " + quote(type) + ", which is not one of the trust's action types");
      }
    }
    Set<String> names = new HashSet<>();
    trust.rules().forEach(rule -> names.add(rule.name()));
    for (PolicyStep.CodeRule rule : rules) {
      if (!names.add(rule.label().name())) {
        throw new IllegalStateException("two rules are called " + quote(rule.label().name()));
      }
    }
  }
}
