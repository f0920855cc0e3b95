package dev.boundpermit.verifier;

import dev.boundpermit.core.Response;
import dev.boundpermit.core.internal.http.ProblemJson;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The error responses, as RFC 9457 problem details. They hold only constants, so they reveal
 * nothing of the recipient's settings.
 */
final class ProblemResponses {
  private ProblemResponses() {}

  static Response of(Refused refused) {
    boolean conflict = refused.reason() == Reason.IDEMPOTENCY_CONFLICT;
    Map<String, Object> members = new LinkedHashMap<>();
    members.put("step", refused.step().number());
    members.put("reason", refused.reason().code());
    if (!conflict) {
      return ProblemJson.of(403, "Forbidden", members);
    }
    members.put("retryable", refused.retryable());
    Response response = ProblemJson.of(409, "Conflict", members);
    return refused.retryable() ? withRetryAfter(response) : response;
  }

  static Response of(CouldNotCheck unchecked) {
    return withRetryAfter(
        ProblemJson.of(
            503, "Service Unavailable", Map.of("dependency", unchecked.dependency().code())));
  }

  /**
   * The stored answer for a permit that was used up with no effect, and with no response of its
   * own.
   */
  static Response nothingDone() {
    Map<String, Object> members = new LinkedHashMap<>();
    members.put("step", Step.CONSUME.number());
    members.put("reason", Reason.LOCAL_POLICY.code());
    members.put("detail", "The permit is used up, and nothing was done.");
    return ProblemJson.of(403, "Forbidden", members);
  }

  /** The wait is short, because a permit is valid for only a minute or two. */
  private static Response withRetryAfter(Response response) {
    return response.withHeader("Retry-After", "1");
  }
}
