package dev.boundpermit.agent.internal.decider;

import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.json.JsonValues;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The answer of {@code GET /v1/policies}. */
public record PolicyList(String caller, String ledger, String version, List<Entry> entries) {
  /** One policy. */
  public record Entry(
      String actionType,
      int tier,
      boolean isDryRun,
      boolean isReadOnly,
      @Nullable String toolDefinition,
      @Nullable String presentBound) {}

  static PolicyList of(Fields json) {
    if (!(json.members().get("policies") instanceof List<?> policies)) {
      throw json.wrong("policies", "a list");
    }
    List<Entry> entries = new ArrayList<>();
    for (Object policy : policies) {
      Fields entry = new Fields(JsonValues.members("policy", policy)).object("policy");
      entries.add(
          new Entry(
              entry.string("action_type"),
              (int) entry.count("tier"),
              entry.flag("dry_run"),
              entry.flag("read_only"),
              entry.optionalString("tool_definition").orElse(null),
              entry.optionalString("present_bound").orElse(null)));
    }
    return new PolicyList(
        json.string("caller"), json.string("ledger"), json.string("policy_version"), entries);
  }
}
