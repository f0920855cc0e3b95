package dev.boundpermit.decider.internal.policy;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A label that several types of action can share, such as "money", with the lowest tier, the caps
 * and the limits that apply to all of them.
 */
public record Effect(int minTier, List<Cap> caps, List<Limit> limits) {
  /** Starts the names of an effect's counters. */
  static final String PREFIX = "effect:";

  Map<String, @Nullable Object> json() {
    return Snapshots.object(
        "min_tier",
        minTier,
        "caps",
        Cap.json(caps),
        "limits",
        limits.stream().map(Limit::json).toList());
  }
}
