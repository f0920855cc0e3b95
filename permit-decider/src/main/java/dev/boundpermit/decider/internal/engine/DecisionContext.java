package dev.boundpermit.decider.internal.engine;

import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.decider.Approval;
import dev.boundpermit.decider.internal.ledger.EnumCodes;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.store.ClockStep;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a decision depends on besides the rules, the request and the amounts spent. The decision's
 * row records it, so that a rehearsal can decide the request again.
 *
 * @param groups the caller's groups
 * @param approval the state of the approval that the request names, if that is for this action
 * @param noPermit why no permit could be minted for this request, or null if one could
 * @param canRevoke whether there is an address for status lists
 * @param canUndo false if the executor has no connector for the compensating command
 */
record DecisionContext(
    String caller,
    List<String> groups,
    ZonedDateTime now,
    ClockStep.Last lastClockStep,
    Approval.@Nullable State approval,
    boolean killSwitch,
    @Nullable String noPermit,
    boolean canRevoke,
    boolean canUndo) {
  static DecisionContext recorded(LedgerRow row, ZoneId zone, ClockStep.Last lastClockStep) {
    return new DecisionContext(
        row.caller(),
        row.strings("groups"),
        row.createdAt().atZone(zone),
        lastClockStep,
        row.has("resumes_audit_id")
            ? Approval.State.GRANTED
            : row.optional("approval_state")
                .map(code -> EnumCodes.constant(Approval.State.class, code))
                .orElse(null),
        row.has("kill_switch"),
        row.optional("no_permit").orElse(null),
        row.has("can_revoke"),
        !row.has("no_undo"));
  }

  DecisionContext stillPending() {
    return new DecisionContext(
        caller,
        groups,
        now,
        lastClockStep,
        Approval.State.PENDING,
        killSwitch,
        noPermit,
        canRevoke,
        canUndo);
  }

  boolean approved() {
    return approval == Approval.State.GRANTED;
  }

  Map<String, @Nullable Object> json() {
    return JsonValues.members(
        "groups",
        groups.isEmpty() ? null : groups,
        "approval_state",
        approval == null ? null : approval.code(),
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
