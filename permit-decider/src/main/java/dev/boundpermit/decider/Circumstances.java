package dev.boundpermit.decider;

import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.json.JsonValues;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All else that a decision depends on, but for spending. Its row records them, so it can be
 * rehearsed.
 *
 * @param noPermit why no permit could be minted, if one were due
 * @param canRevoke whether there is an address for status lists
 * @param canUndo false if the executor lacks the compensating command
 */
record Circumstances(
    ZonedDateTime now,
    boolean approved,
    boolean killSwitch,
    @Nullable String noPermit,
    boolean canRevoke,
    boolean canUndo) {
  static Circumstances recorded(Row row, ZoneId zone) {
    Fields fields = row.fields();
    return new Circumstances(
        fields.instant("created_at").atZone(zone),
        fields.has("resumes_audit_id"),
        fields.has("kill_switch"),
        row.optional("no_permit").orElse(null),
        fields.has("can_revoke"),
        !fields.has("no_undo"));
  }

  Map<String, @Nullable Object> json() {
    return JsonValues.members(
        "kill_switch",
        killSwitch ? true : null,
        "no_permit",
        noPermit,
        "can_revoke",
        canRevoke ? true : null,
        "no_undo",
        canUndo ? null : true);
  }
}
