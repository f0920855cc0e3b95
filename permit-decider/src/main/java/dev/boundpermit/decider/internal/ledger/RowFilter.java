package dev.boundpermit.decider.internal.ledger;

import dev.boundpermit.core.internal.json.JsonValues;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Which rows an export has. A row that answers or settles a decision goes by that decision's caller
 * and action type, and by its own time.
 *
 * @param until the first time that is left out
 */
public record RowFilter(
    @Nullable Instant since,
    @Nullable Instant until,
    @Nullable String caller,
    @Nullable String type) {
  public static final RowFilter ALL = new RowFilter(null, null, null, null);

  public boolean admitsTimeOf(LedgerRow row) {
    return (since == null || !row.createdAt().isBefore(since))
        && (until == null || row.createdAt().isBefore(until));
  }

  /**
   * Tells whether a row is of the caller and the type that are selected.
   *
   * @param decision what the row is about, or null if it is about no decision
   */
  public boolean admits(@Nullable LedgerRow decision) {
    return (caller == null || (decision != null && decision.caller().equals(caller)))
        && (type == null || (decision != null && decision.string("action_type").equals(type)));
  }

  public Map<String, @Nullable Object> json() {
    Map<String, @Nullable Object> members =
        JsonValues.members(
            "since",
            since == null ? null : since.toString(),
            "until",
            until == null ? null : until.toString(),
            "caller",
            caller,
            "action_type",
            type);
    members.values().removeIf(Objects::isNull);
    return members;
  }
}
