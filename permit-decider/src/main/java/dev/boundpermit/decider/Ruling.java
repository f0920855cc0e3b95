package dev.boundpermit.decider;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the order comes to. Only a pass has holds. */
record Ruling(
    Reason reason, int tier, String detail, @Nullable Budget budget, List<Spending.Hold> holds) {
  Ruling(Reason reason, int tier, String detail) {
    this(reason, tier, detail, null, List.of());
  }
}
