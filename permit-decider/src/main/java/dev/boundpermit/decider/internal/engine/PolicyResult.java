package dev.boundpermit.decider.internal.engine;

import dev.boundpermit.decider.Reason;
import dev.boundpermit.decider.internal.ledger.ReservedAmount;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the order comes to. Only a pass has holds. */
public record PolicyResult(
    Reason reason,
    int tier,
    String detail,
    @Nullable ExceededCap exceeded,
    List<ReservedAmount> holds) {
  PolicyResult(Reason reason, int tier, String detail) {
    this(reason, tier, detail, null, List.of());
  }
}
