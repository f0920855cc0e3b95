package dev.boundpermit.decider.internal.policy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One entry of {@code approval}: who must grant an action for which all the conditions hold.
 *
 * @param expires how long the proposal lives
 */
public record ApprovalRule(List<ApprovalCondition> when, Quorum quorum, Span expires) {
  static final Span USUAL_EXPIRY = new Span("1h", Duration.ofHours(1));

  public static List<Quorum> quorums(List<ApprovalRule> entries) {
    return entries.stream().map(ApprovalRule::quorum).distinct().toList();
  }

  /** Tests an action, whose cost is null if it is unknown. It stops at a condition that fails. */
  public ApprovalCondition.Finding test(
      Map<String, @Nullable Object> params, @Nullable Money cost) {
    List<String> seen = new ArrayList<>();
    for (ApprovalCondition condition : when) {
      ApprovalCondition.Finding finding = condition.test(params, cost);
      if (!finding.holds()) {
        return finding;
      }
      seen.add(finding.seen());
    }
    return new ApprovalCondition.Finding(
        true, seen.isEmpty() ? "the policy asks for that every time" : String.join(" and ", seen));
  }

  Map<String, @Nullable Object> json() {
    return Snapshots.object(
        "when", when.stream().map(ApprovalCondition::json).toList(),
        "count", quorum.count(),
        "from", quorum.group(),
        "expires", expires.text());
  }
}
