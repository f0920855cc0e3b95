package dev.boundpermit.decider.internal.ledger;

import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.json.JsonWriter;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The contents of an {@code ActionRequest}, which a decision's row also records.
 *
 * @param paramsJson the parameters as the ledger stores them
 * @param params the same parameters, parsed
 * @param approval the id of the approval that the request brings, or 0
 * @param toolDigest the digest of the definition of the tool that is to be called
 * @param undoOf the id of the action that this one undoes, or 0
 * @param hasKeyedId whether the start of the id stands for an idempotency key; it is not recorded
 */
public record RequestedAction(
    String type,
    String paramsJson,
    Map<String, @Nullable Object> params,
    UUID id,
    String rationale,
    String source,
    long approval,
    @Nullable String audience,
    @Nullable String presenterId,
    @Nullable String thumbprint,
    @Nullable String toolDigest,
    long undoOf,
    boolean hasKeyedId) {
  /** Returns the request that a decision's row records, with its original id. */
  public static RequestedAction recorded(LedgerRow row) {
    return of(row, UUID.fromString(row.requestId()), 0);
  }

  /** Returns a new request, with a random id, for the action that a decision's row records. */
  public static RequestedAction askedAgain(LedgerRow row, long approval) {
    return of(row, UUID.randomUUID(), approval);
  }

  private static RequestedAction of(LedgerRow row, UUID id, long approval) {
    return new RequestedAction(
        row.string("action_type"),
        row.string("params_json"),
        JsonText.object(row.string("params_json")),
        id,
        row.string("rationale"),
        row.string("source"),
        approval,
        row.optional("presented_audience").orElse(null),
        row.optional("presenter_id").orElse(null),
        row.optional("presenter_key_thumbprint").orElse(null),
        row.optional("tool_digest").orElse(null),
        row.number("undo_of"),
        false);
  }

  /**
   * Returns a digest of the caller, the action and its tool. The order of the parameters and the
   * way that numbers are written do not change it.
   */
  public String fingerprint(String caller) {
    String values = JsonWriter.compact(normal(params));
    return toolDigest == null
        ? Digests.ofTuple(caller, type, values)
        : Digests.ofTuple(caller, type, values, toolDigest);
  }

  private static @Nullable Object normal(@Nullable Object value) {
    if (value instanceof Map<?, ?> members) {
      Map<String, @Nullable Object> sorted = new TreeMap<>();
      members.forEach((name, member) -> sorted.put((String) name, normal(member)));
      return sorted;
    } else if (value instanceof List<?> elements) {
      return elements.stream().map(RequestedAction::normal).toList();
    }
    return value instanceof Number number
        ? new BigDecimal(number.toString()).stripTrailingZeros()
        : value;
  }
}
