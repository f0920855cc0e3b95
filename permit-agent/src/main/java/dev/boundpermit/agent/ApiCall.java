package dev.boundpermit.agent;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.agent.internal.decider.Question;
import dev.boundpermit.agent.internal.journal.ApiRequest;
import dev.boundpermit.agent.internal.journal.CallRequest;
import dev.boundpermit.agent.internal.routine.Recipients;
import dev.boundpermit.core.Action;
import dev.boundpermit.core.internal.http.BodyCollector;
import java.io.IOException;
import java.net.http.HttpRequest;
import org.jspecify.annotations.Nullable;

/** An action that an API carries out, when it gets an HTTP request with a permit. Immutable. */
public final class ApiCall {
  private final Builder parts;
  private final byte[] body;

  private ApiCall(Builder parts, byte[] body) {
    this.parts = parts;
    this.body = body;
  }

  /**
   * Starts a call. The builder throws {@code IllegalArgumentException} for an invalid value.
   *
   * @param actionType the API's name for the type, such as {@code payments.transfer/1}. The decider
   *     is asked under the policy that has this name without the version
   * @param action what the API will derive from the request. The verifier's {@code Routes} finds
   *     both
   * @param request the request, with no permit and no signature
   */
  public static Builder builder(String actionType, Action action, HttpRequest request) {
    return new Builder(
        requireNonNull(actionType, "actionType"),
        requireNonNull(action, "action"),
        requireNonNull(request, "request"));
  }

  CallRequest to(Recipients recipients) {
    String audience = recipients.audienceAt(parts.request.uri());
    return new CallRequest(
        new Question(
            parts.type.replaceFirst("/[0-9]+$", ""),
            parts.action.members(),
            parts.rationale,
            audience,
            recipients.thumbprint(),
            null,
            parts.key != null && !parts.readOnly),
        ApiRequest.of(parts.type, audience, parts.request, body),
        parts.key,
        parts.readOnly);
  }

  /** Collects a call. Not thread-safe. */
  public static final class Builder {
    private final String type;
    private final Action action;
    private final HttpRequest request;
    private @Nullable String key;
    private String rationale = "";
    private boolean readOnly;

    private Builder(String type, Action action, HttpRequest request) {
      this.type = type;
      this.action = action;
      this.request = request;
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

    /**
     * Returns the call, with the request's body read into memory.
     *
     * @throws IOException if the body cannot be read
     */
    public ApiCall build() throws IOException, InterruptedException {
      Builder copy = new Builder(type, action, request).rationale(rationale).readOnly(readOnly);
      copy.key = key;
      return new ApiCall(copy, BodyCollector.bodyOf(request));
    }
  }
}
