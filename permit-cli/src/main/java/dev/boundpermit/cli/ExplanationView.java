package dev.boundpermit.cli;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.decider.Check;
import dev.boundpermit.decider.Explanation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Shows how a decision came about. */
record ExplanationView(Explanation explanation) {
  /** Returns a line for each check, and marks the one that decided. */
  List<String> lines() {
    List<String> lines = new ArrayList<>();
    explanation.steps().forEach(step -> lines.add(line("passed", step.check(), step.seen())));
    explanation.decidedBy().ifPresent(check -> lines.add(line("DECIDED", check, detail())));
    return lines;
  }

  Map<String, @Nullable Object> json() {
    return JsonValues.members(
        "decision", explanation.kind().code(),
        "reason", explanation.reason().code(),
        "passed",
            explanation.steps().stream()
                .map(step -> JsonValues.members("check", step.check().code(), "seen", step.seen()))
                .toList(),
        "decided_by", explanation.decidedBy().map(Check::code).orElse(null),
        "detail", detail(),
        "budget",
            explanation
                .budget()
                .map(budget -> StrictJson.object(budget.toJson(), JsonLimits.DEFAULT))
                .orElse(null),
        "policy_version", explanation.policyVersion());
  }

  /** Some decisions have no detail, because their reason says it all to someone who knows it. */
  private String detail() {
    if (!explanation.detail().isEmpty()) {
      return explanation.detail();
    }
    return switch (explanation.reason()) {
      case OBSERVE -> "the policy is at tier 0, where a request is only recorded";
      case TIER_CONFIRM -> "the policy is at tier 3, where a person approves every action";
      case EFFECT_FLOOR -> "an effect raises the action to tier 3, where a person approves it";
      case APPROVAL_DENIED -> "the approval that the request names was denied";
      default -> "";
    };
  }

  private static String line(String verdict, Check check, String seen) {
    return "%-7s  %-11s  %s".formatted(verdict, check.code(), seen);
  }
}
