package dev.boundpermit.decider.internal.engine;

import dev.boundpermit.decider.Check;
import dev.boundpermit.decider.Reason;
import dev.boundpermit.decider.internal.ledger.ReservedAmount;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The result of {@link PolicyEvaluator}.
 *
 * @param check the check that decided, which is the last one if the action is permitted
 * @param tier the effective tier
 * @param exceeded the cap or limit that denied the action, if one did
 * @param reserved what to reserve under each cap and limit; empty unless the action is permitted
 */
public record PolicyResult(
    Check check,
    Reason reason,
    int tier,
    String detail,
    @Nullable BudgetState exceeded,
    List<ReservedAmount> reserved) {
  PolicyResult(Check check, Reason reason, int tier, String detail) {
    this(check, reason, tier, detail, null, List.of());
  }
}
