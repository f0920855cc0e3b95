package dev.boundpermit.decider.internal.webhook;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.decider.Approval;
import dev.boundpermit.decider.WebhookEvent;
import dev.boundpermit.decider.internal.ledger.ActorIdentity;
import dev.boundpermit.decider.internal.ledger.EnumCodes;
import dev.boundpermit.decider.internal.ledger.JsonText;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.ledger.Proposal;
import dev.boundpermit.decider.internal.ledger.SecondAdminRule;
import dev.boundpermit.decider.internal.policy.Amounts;
import dev.boundpermit.decider.internal.policy.Rule;
import dev.boundpermit.decider.internal.store.DeciderStore;
import java.net.URI;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes the body of an event's request, as schemas/webhook.schema.json describes it. A body
 * depends on the ledger alone, so every attempt sends the same one. Each member that is copied from
 * a row is named here, because rows also hold the hashes of keys. Not thread-safe.
 */
final class EventPayloads {
  /** Leaves room for the envelope within the 20 kB that Standard Webhooks recommends. */
  private static final int MOST_DATA_BYTES = 19_000;

  /** One long member must leave room for the others. */
  private static final int MOST_MEMBER_BYTES = 12_000;

  private final DeciderStore store;
  private final @Nullable URI studio;

  EventPayloads(DeciderStore store, @Nullable URI studio) {
    this.studio = studio;
    this.store = store;
  }

  byte[] of(LedgerRow row) {
    WebhookEvent type = EventRows.typeOf(row).orElseThrow();
    Map<String, @Nullable Object> data = JsonValues.members("ledger_row", row.seq());
    data.put("url", studio == null ? null : studio.resolve(page(type, row)).toString());
    data.putAll(data(type, row));
    return JsonWriter.compact(
            JsonValues.members(
                "type", type.code(),
                "timestamp", row.string("created_at"),
                "data", bounded(data)))
        .getBytes(US_ASCII);
  }

  /** Returns the path of the Studio's page on which to act on an event. */
  private static String page(WebhookEvent type, LedgerRow row) {
    return switch (type) {
      case APPROVAL_PROPOSED -> "/approvals/" + row.seq();
      case APPROVAL_GRANTED,
          APPROVAL_DENIED,
          APPROVAL_CANCELLED,
          APPROVAL_EXPIRED,
          APPROVAL_RECOUNTED ->
          "/approvals/" + row.number("parent_id");
      case BUDGET_EXHAUSTED -> "/decisions/" + row.seq();
      case POLICY_RATIFIED -> "/versions/" + row.seq();
      case KILL_SWITCH_SET -> "/kill-switch";
      case CHANGE_REQUESTED -> row.has("name") ? "/principals" : "/drafts";
      case PRINCIPAL_ADDED, PRINCIPAL_CHANGED, PRINCIPAL_ROTATED, PRINCIPAL_REMOVED ->
          "/principals";
    };
  }

  private Map<String, @Nullable Object> data(WebhookEvent type, LedgerRow row) {
    return switch (type) {
      case APPROVAL_PROPOSED -> proposal(row);
      case APPROVAL_GRANTED,
          APPROVAL_DENIED,
          APPROVAL_CANCELLED,
          APPROVAL_EXPIRED,
          APPROVAL_RECOUNTED ->
          answer(row);
      case BUDGET_EXHAUSTED -> copy(request(row), row, "reason_code", "budget", "detail");
      case POLICY_RATIFIED ->
          copy(actor(row), row, "policy_version", "replaces", "requested_by", "revoked", "changes");
      case KILL_SWITCH_SET -> copy(actor(row), row, "engaged", "revoked", "detail");
      case CHANGE_REQUESTED -> changeRequest(row);
      case PRINCIPAL_ADDED, PRINCIPAL_CHANGED, PRINCIPAL_ROTATED, PRINCIPAL_REMOVED ->
          copy(actor(row), row, "name", "role", "requested_by", "groups");
    };
  }

  private Map<String, @Nullable Object> proposal(LedgerRow row) {
    Map<String, @Nullable Object> params = JsonText.object(row.string("params_json"));
    Map<String, @Nullable Object> data =
        JsonValues.members(
            "approval_id", row.seq(),
            "state", Approval.State.PENDING.code(),
            "expires_at", Proposal.expiry(row).toString());
    data.putAll(request(row));
    data.put(
        "cost",
        store
            .rulesOf(row)
            .rule(row.string("action_type"))
            .flatMap(Rule::anyCost)
            .flatMap(where -> where.of(params))
            .map(
                cost ->
                    JsonValues.members(
                        "amount", Amounts.text(cost.amount()), "currency", cost.currency()))
            .orElse(null));
    copy(data, row, "needs", "reason_code", "policy_version", "earlier_approval_id", "undo_of");
    data.put("params", params);
    return copy(data, row, "detail", "rationale", "presented_audience");
  }

  private Map<String, @Nullable Object> answer(LedgerRow row) {
    LedgerRow proposal = store.read(transaction -> transaction.row(row.number("parent_id")));
    Map<String, @Nullable Object> data =
        JsonValues.members("approval_id", proposal.seq(), "state", Proposal.stateAfter(row).code());
    data.putAll(actor(row));
    data.putAll(request(proposal));
    return copy(data, row, "comment");
  }

  private static Map<String, @Nullable Object> changeRequest(LedgerRow row) {
    Map<String, @Nullable Object> data = actor(row);
    data.put("expires_at", row.createdAt().plus(SecondAdminRule.REQUEST_LIFETIME).toString());
    return copy(data, row, "name", "description");
  }

  private static Map<String, @Nullable Object> request(LedgerRow decision) {
    return copy(
        JsonValues.members("caller", decision.caller()), decision, "request_id", "action_type");
  }

  private static Map<String, @Nullable Object> actor(LedgerRow row) {
    return row.has("by")
        ? JsonValues.members(
            "by", row.string("by"), "by_kind", EnumCodes.code(ActorIdentity.recorded(row).kind()))
        : JsonValues.members();
  }

  @CanIgnoreReturnValue
  private static Map<String, @Nullable Object> copy(
      Map<String, @Nullable Object> data, LedgerRow row, String... names) {
    for (String name : names) {
      data.put(name, row.members().get(name));
    }
    return data;
  }

  /**
   * Keeps the members that fit, in their order, and names the others in {@code omitted}. None is
   * cut short, because an approver must not take a part of an action for the whole.
   */
  private static Map<String, Object> bounded(Map<String, @Nullable Object> data) {
    Map<String, Object> kept = new LinkedHashMap<>();
    List<String> omitted = new ArrayList<>();
    int room = MOST_DATA_BYTES;
    for (Map.Entry<String, @Nullable Object> member : data.entrySet()) {
      Object value = member.getValue();
      if (value == null || value.equals("")) {
        continue;
      }
      int bytes = JsonWriter.compact(Map.of(member.getKey(), value)).length();
      if (bytes <= Math.min(room, MOST_MEMBER_BYTES)) {
        kept.put(member.getKey(), value);
        room -= bytes;
      } else {
        omitted.add(member.getKey());
      }
    }
    if (!omitted.isEmpty()) {
      kept.put("omitted", omitted);
    }
    return kept;
  }
}
