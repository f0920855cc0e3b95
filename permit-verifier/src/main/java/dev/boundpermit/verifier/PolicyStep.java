package dev.boundpermit.verifier;

import java.util.List;

/** Step 12: the recipient's own policies allow the call. */
final class PolicyStep {
  private final List<LocalPolicy> policies;

  PolicyStep(List<LocalPolicy> policies) {
    this.policies = List.copyOf(policies);
  }

  void check(Call call) throws Stop {
    for (int i = 0; i < policies.size(); i++) {
      LocalPolicy policy = policies.get(i);
      if (!Stop.unlessAnswered(Step.POLICY, Dependency.LOCAL_POLICY, () -> policy.allows(call))) {
        throw Stop.refused(
            Step.POLICY,
            Reason.LOCAL_POLICY,
            "local policy " + (i + 1) + " does not allow the call");
      }
    }
  }
}
