package dev.boundpermit.server.decider;

import dev.boundpermit.decider.CallerPolicies;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An agent's policies, as the service lists them. The OpenAPI file explains each member. */
record PoliciesBody(String caller, String ledger, String policyVersion, List<Policy> policies) {
  record Policy(
      String actionType,
      int tier,
      boolean dryRun,
      boolean readOnly,
      @Nullable String toolDefinition,
      @Nullable String presentBound) {}

  static PoliciesBody of(CallerPolicies listed) {
    return new PoliciesBody(
        listed.caller(),
        listed.ledgerId(),
        listed.policyVersion(),
        listed.policies().stream()
            .map(
                entry ->
                    new Policy(
                        entry.actionType(),
                        entry.tier(),
                        entry.dryRun(),
                        entry.readOnly(),
                        entry.toolDefinition().orElse(null),
                        entry.audience().orElse(null)))
            .toList());
  }
}
