package dev.boundpermit.agent;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.agent.internal.decider.Question;
import dev.boundpermit.agent.internal.journal.CallRequest;
import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.json.CanonicalJson;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.core.internal.json.StrictJson;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An action that the agent carries out itself, with a {@link Tool}. Immutable. */
public final class ToolCall {
  final CallRequest request;

  private ToolCall(CallRequest request) {
    this.request = request;
  }

  /**
   * Starts a call of the action that a policy names as its {@code action_type}. The builder throws
   * {@code IllegalArgumentException} for an invalid value.
   */
  public static Builder builder(String actionType) {
    return new Builder(requireNonNull(actionType, "actionType"));
  }

  /** Collects a call. Not thread-safe. */
  public static final class Builder {
    private final String type;
    private Map<String, @Nullable Object> params = Map.of();
    private @Nullable String toolDigest;
    private @Nullable String key;
    private String rationale = "";
    private boolean readOnly;

    private Builder(String type) {
      this.type = type;
    }

    /**
     * Sets the tool's arguments: strings, booleans, numbers, nulls, and lists and maps of those.
     */
    @CanIgnoreReturnValue
    public Builder params(Map<String, ? extends @Nullable Object> params) {
      this.params = JsonValues.frozen(params);
      return this;
    }

    /** Sets the tool's arguments from a JSON object, in which no name may occur twice. */
    @CanIgnoreReturnValue
    public Builder params(String json) {
      return params(StrictJson.object(json, JsonLimits.DEFAULT));
    }

    /** Sets the tool's definition, a JSON object, for a policy that pins it. */
    @CanIgnoreReturnValue
    public Builder definition(String json) {
      toolDigest = Digests.of(CanonicalJson.utf8(StrictJson.object(json, JsonLimits.HIGHEST)));
      return this;
    }

    /**
     * Sets the idempotency key, of 1 to 255 printable ASCII characters. Calls with the same key are
     * one action, for 24 hours after the last of them, and calls with different keys never are.
     */
    @CanIgnoreReturnValue
    public Builder idempotencyKey(String key) {
      this.key = CallRequest.checkedKey(key);
      return this;
    }

    /** Says why the agent wants the action. An approver reads this, and it goes into the ledger. */
    @CanIgnoreReturnValue
    public Builder rationale(String rationale) {
      this.rationale = requireNonNull(rationale, "rationale");
      return this;
    }

    /**
     * Says that the action changes nothing. With no idempotency key, it then runs even while an
     * equal call is running or in doubt.
     */
    @CanIgnoreReturnValue
    public Builder readOnly(boolean readOnly) {
      this.readOnly = readOnly;
      return this;
    }

    /** Returns the call. */
    public ToolCall build() {
      return new ToolCall(
          new CallRequest(
              new Question(
                  type, params, rationale, null, null, toolDigest, key != null && !readOnly),
              null,
              key,
              readOnly));
    }
  }
}
