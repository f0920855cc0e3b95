package dev.boundpermit.agent.internal.decider;

import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.json.JsonValues;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What the decider is asked.
 *
 * @param audience the API that would carry the action out; null for a tool
 * @param thumbprint the key to which a permit is to be bound
 * @param isKeyed whether the start of its request ids stands for an idempotency key
 */
public record Question(
    String type,
    Map<String, @Nullable Object> params,
    String rationale,
    @Nullable String audience,
    @Nullable String thumbprint,
    @Nullable String toolDigest,
    boolean isKeyed) {

  /** Returns it as the body of {@code POST /v1/decide}, without the ids. */
  public Map<String, @Nullable Object> toJson() {
    Map<String, @Nullable Object> json =
        JsonValues.members(
            "action_type",
            type,
            "params",
            params,
            "rationale",
            rationale,
            "presented_audience",
            audience,
            "presenter_key_thumbprint",
            thumbprint,
            "tool_digest",
            toolDigest,
            "keyed_id",
            isKeyed ? true : null);
    json.values().removeIf(Objects::isNull);
    return json;
  }

  public static Question of(Fields json) {
    return new Question(
        json.string("action_type"),
        json.object("params").members(),
        json.string("rationale"),
        json.optionalString("presented_audience").orElse(null),
        json.optionalString("presenter_key_thumbprint").orElse(null),
        json.optionalString("tool_digest").orElse(null),
        json.has("keyed_id"));
  }
}
