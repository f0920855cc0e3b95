package dev.boundpermit.decider;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.text.FormatException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** An action that a caller asks to take. Immutable. */
public final class ActionRequest {
  private static final List<String> SOURCES =
      List.of("llm", "ui", "rule", "scheduler", "system", "undo");

  final String type;
  final String paramsJson;
  final Map<String, @Nullable Object> params;
  final UUID id;
  final String rationale;
  final String source;
  final long approval;
  final @Nullable String audience;
  final @Nullable String presenterId;
  final @Nullable String thumbprint;

  /** The intent that this takes back, or 0. */
  final long undoOf;

  private ActionRequest(Builder builder) {
    type = builder.type;
    paramsJson = builder.paramsJson;
    params = Inputs.object(paramsJson);
    id = builder.id == null ? UUID.randomUUID() : builder.id;
    rationale = builder.rationale;
    source = builder.source;
    approval = builder.approval;
    audience = builder.audience;
    presenterId = builder.presenterId;
    thumbprint = builder.thumbprint;
    undoOf = builder.undoOf;
  }

  /**
   * Starts a request for a policy's {@code action_type}. A wrong value is an {@code
   * IllegalArgumentException}.
   */
  public static Builder builder(String actionType) {
    return new Builder(Inputs.text("action_type", actionType));
  }

  /** Starts the request that a decision's row records. */
  static Builder recorded(Row row) {
    Builder builder = new Builder(row.string("action_type"));
    builder.paramsJson = row.string("params_json");
    builder.rationale = row.string("rationale");
    builder.source = row.string("source");
    builder.audience = row.optional("presented_audience").orElse(null);
    builder.presenterId = row.optional("presenter_id").orElse(null);
    builder.thumbprint = row.optional("presenter_key_thumbprint").orElse(null);
    builder.undoOf = row.number("undo_of");
    return builder;
  }

  /** Returns the request's id. */
  public UUID id() {
    return id;
  }

  /** Returns the type of action. */
  public String actionType() {
    return type;
  }

  /**
   * Returns the parameters, unmodifiable. A number is a {@code BigInteger} or a {@code BigDecimal}.
   */
  public Map<String, @Nullable Object> params() {
    return params;
  }

  /**
   * Is the same for the same caller and action, whatever the order of names or the spelling of
   * numbers.
   */
  String fingerprint(String caller) {
    return Digests.ofTuple(caller, type, JsonWriter.compact(normal(params)));
  }

  /** Leaves the parameters out. */
  @Override
  public String toString() {
    return "ActionRequest[" + quote(type) + ' ' + id + ']';
  }

  private static @Nullable Object normal(@Nullable Object value) {
    if (value instanceof Map<?, ?> members) {
      Map<String, @Nullable Object> sorted = new TreeMap<>();
      members.forEach((name, member) -> sorted.put((String) name, normal(member)));
      return sorted;
    } else if (value instanceof List<?> elements) {
      return elements.stream().map(ActionRequest::normal).toList();
    }
    return value instanceof Number number
        ? new BigDecimal(number.toString()).stripTrailingZeros()
        : value;
  }

  /** Collects a request. Not thread-safe. */
  public static final class Builder {
    private final String type;
    private String paramsJson = "{}";
    private @Nullable UUID id;
    private String rationale = "";
    private String source = "llm";
    private long approval;
    private @Nullable String audience;
    private @Nullable String presenterId;
    private @Nullable String thumbprint;
    private long undoOf;

    private Builder(String type) {
      this.type = type;
    }

    /**
     * Sets the parameters: strings, booleans, numbers, nulls, and lists and maps of those. They go
     * into the ledger.
     */
    @CanIgnoreReturnValue
    public Builder params(Map<String, ? extends @Nullable Object> params) {
      paramsJson = Inputs.json("params", params);
      return this;
    }

    /** Sets the id, by which a repeat is known. Default: a random one. */
    @CanIgnoreReturnValue
    public Builder id(UUID id) {
      this.id = requireNonNull(id, "id");
      return this;
    }

    /** Sets why, for an approver and for the ledger. */
    @CanIgnoreReturnValue
    public Builder rationale(String rationale) {
      this.rationale = Inputs.text("rationale", rationale);
      return this;
    }

    /**
     * Sets what asked: llm (the default), ui, rule, scheduler, system or undo. It decides nothing.
     */
    @CanIgnoreReturnValue
    public Builder source(String source) {
      if (!SOURCES.contains(source)) {
        throw new FormatException("source must be one of " + String.join(", ", SOURCES));
      }
      this.source = source;
      return this;
    }

    /** Resumes an approval. One that is for another caller or another action counts as none. */
    @CanIgnoreReturnValue
    public Builder approval(long approvalId) {
      approval = approvalId;
      return this;
    }

    /**
     * Sets to whom the action will be presented, which must be the policy's {@code present_bound}.
     */
    @CanIgnoreReturnValue
    public Builder audience(String audience) {
      this.audience = Inputs.text("presented_audience", audience);
      return this;
    }

    /**
     * Sets the permit's subject, which only a {@linkplain Caller#asGateway gateway} may choose.
     * Default: the presenter that the caller is tied to, or else the caller's name.
     */
    @CanIgnoreReturnValue
    public Builder presenterId(String presenterId) {
      this.presenterId = Inputs.name("presenter_id", presenterId);
      return this;
    }

    /** Sets the key that the permit is bound to. Default: the one that the caller is tied to. */
    @CanIgnoreReturnValue
    public Builder presenterThumbprint(String thumbprint) {
      this.thumbprint = Inputs.thumbprint(thumbprint);
      return this;
    }

    @CanIgnoreReturnValue
    Builder undoOf(long intentId) {
      undoOf = intentId;
      return source("undo");
    }

    /** Returns the request. */
    public ActionRequest build() {
      return new ActionRequest(this);
    }
  }
}
