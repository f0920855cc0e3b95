package dev.boundpermit.decider;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.decider.internal.engine.ArgumentChecks;
import dev.boundpermit.decider.internal.ledger.JsonText;
import dev.boundpermit.decider.internal.ledger.RequestedAction;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** An action that a caller asks to take. Immutable. */
public final class ActionRequest {
  private static final List<String> SOURCES =
      List.of("llm", "ui", "rule", "scheduler", "system", "undo");

  final RequestedAction data;

  ActionRequest(RequestedAction data) {
    this.data = data;
  }

  /**
   * Starts a request for the action that a policy names as its {@code action_type}. This method and
   * the builder throw {@code IllegalArgumentException} for an invalid value.
   */
  public static Builder builder(String actionType) {
    return new Builder(ArgumentChecks.text("action_type", actionType));
  }

  /** Returns the request's id. */
  public UUID id() {
    return data.id();
  }

  /** Returns the type of action. */
  public String actionType() {
    return data.type();
  }

  /**
   * Returns the parameters, unmodifiable. A number is a {@code BigInteger} or a {@code BigDecimal}.
   */
  public Map<String, @Nullable Object> params() {
    return data.params();
  }

  /** Returns the type and the id. The parameters are left out, because they may be confidential. */
  @Override
  public String toString() {
    return "ActionRequest[" + quote(actionType()) + ' ' + id() + ']';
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
    private @Nullable String toolDigest;
    private long undoOf;
    private boolean hasKeyedId;

    private Builder(String type) {
      this.type = type;
    }

    /**
     * Sets the parameters: strings, booleans, numbers, nulls, and lists and maps of those. They go
     * into the ledger.
     */
    @CanIgnoreReturnValue
    public Builder params(Map<String, ? extends @Nullable Object> params) {
      paramsJson = ArgumentChecks.json("params", params);
      return this;
    }

    /**
     * Sets the request's id. A retry with the same id is not decided again, and spends nothing.
     * Default: a random id.
     */
    @CanIgnoreReturnValue
    public Builder id(UUID id) {
      this.id = requireNonNull(id, "id");
      return this;
    }

    /**
     * Sets why the caller wants the action. An approver reads this, and it goes into the ledger.
     */
    @CanIgnoreReturnValue
    public Builder rationale(String rationale) {
      this.rationale = ArgumentChecks.withoutKey("rationale", rationale);
      return this;
    }

    /**
     * Sets where the request came from: llm (the default), ui, rule, scheduler, system or undo. It
     * is recorded, and does not affect the decision.
     */
    @CanIgnoreReturnValue
    public Builder source(String source) {
      if (!SOURCES.contains(source)) {
        throw new FormatException("source must be one of " + String.join(", ", SOURCES));
      }
      this.source = source;
      return this;
    }

    /**
     * Sets the approval that this request uses. An approval for another caller or another action is
     * ignored.
     */
    @CanIgnoreReturnValue
    public Builder approval(long approvalId) {
      approval = approvalId;
      return this;
    }

    /**
     * Sets the recipient that the action will be sent to. It must equal the policy's {@code
     * present_bound}.
     */
    @CanIgnoreReturnValue
    public Builder audience(String audience) {
      this.audience = ArgumentChecks.text("presented_audience", audience);
      return this;
    }

    /**
     * Sets the presenter, which is the agent that will show the permit to the recipient. Only a
     * {@linkplain Caller#asGateway gateway} may choose it. Default: the presenter that the caller
     * is tied to, or else the caller's name.
     */
    @CanIgnoreReturnValue
    public Builder presenterId(String presenterId) {
      this.presenterId = ArgumentChecks.name("presenter_id", presenterId);
      return this;
    }

    /**
     * Sets the thumbprint of the presenter's key, to which the permit is bound. Default: the key
     * that the caller is tied to.
     */
    @CanIgnoreReturnValue
    public Builder presenterThumbprint(String thumbprint) {
      this.thumbprint = ArgumentChecks.thumbprint(thumbprint);
      return this;
    }

    /**
     * Sets the digest of the definition of the tool that is to be called: the SHA-256 of its
     * canonical JSON, written {@code sha-256=:BASE64:}. A policy with a {@code tool_definition}
     * denies a request that has no digest, or another one.
     */
    @CanIgnoreReturnValue
    public Builder toolDigest(String digest) {
      toolDigest = ArgumentChecks.toolDigest(digest);
      return this;
    }

    /**
     * Says that the first 80 bits of the request's id stand for an idempotency key. If this caller
     * has had a decision under that key within 24 hours, the request gets that decision, with the
     * id that it was made under.
     */
    @CanIgnoreReturnValue
    public Builder keyedId(boolean isKeyed) {
      hasKeyedId = isKeyed;
      return this;
    }

    @CanIgnoreReturnValue
    Builder undoOf(long intentId) {
      undoOf = intentId;
      return source("undo");
    }

    /** Returns the request. */
    public ActionRequest build() {
      return new ActionRequest(
          new RequestedAction(
              type,
              paramsJson,
              JsonText.object(paramsJson),
              id == null ? UUID.randomUUID() : id,
              rationale,
              source,
              approval,
              audience,
              presenterId,
              thumbprint,
              toolDigest,
              undoOf,
              hasKeyedId));
    }
  }
}
