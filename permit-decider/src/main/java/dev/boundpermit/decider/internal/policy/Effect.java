package dev.boundpermit.decider.internal.policy;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What holds for every action that has an effect. */
public record Effect(int minTier, List<Cap> caps) {
  /** Starts the names of an effect's counters. */
  static final String PREFIX = "effect:";

  Map<String, @Nullable Object> json() {
    return Snapshots.object("min_tier", minTier, "caps", Cap.json(caps));
  }
}
