package dev.boundpermit.decider.internal.engine;

import dev.boundpermit.decider.Reason;
import dev.boundpermit.decider.internal.ledger.ReservedAmount;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The result of {@link PolicyEvaluator}.
 *
 * @param tier the effective tier
 * @param exceeded the cap that denied the action, if one did
 * @param reserved what to reserve under each cap; empty unless the action is permitted
 */
public record PolicyResult(
    Reason reason,
    int tier,
    String detail,
    @Nullable ExceededCap exceeded,
    List<ReservedAmount> reserved) {
  PolicyResult(Reason reason, int tier, String detail) {
    this(reason, tier, detail, null, List.of());
  }
}
