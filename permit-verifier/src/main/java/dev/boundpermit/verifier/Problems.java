package dev.boundpermit.verifier;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.verifier.http.Response;
import java.util.LinkedHashMap;
import java.util.Map;

/** RFC 9457 answers. They are made of constants alone, so they give nothing away. */
final class Problems {
  private Problems() {}

  static Response of(Refused refused) {
    boolean conflict = refused.reason() == Reason.IDEMPOTENCY_CONFLICT;
    Map<String, Object> members = new LinkedHashMap<>();
    members.put("step", refused.step().number());
    members.put("reason", refused.reason().code());
    if (!conflict) {
      return problem(403, "Forbidden", members);
    }
    members.put("retryable", refused.retryable());
    Response response = problem(409, "Conflict", members);
    return refused.retryable() ? withRetryAfter(response) : response;
  }

  static Response of(CouldNotCheck unchecked) {
    return withRetryAfter(
        problem(503, "Service Unavailable", Map.of("dependency", unchecked.dependency().code())));
  }

  private static Response problem(int status, String title, Map<String, Object> members) {
    Map<String, Object> body = new LinkedHashMap<>();
    body.put("title", title);
    body.put("status", status);
    body.putAll(members);
    return Response.of(status, JsonWriter.compact(body).getBytes(US_ASCII))
        .withHeader("Content-Type", "application/problem+json");
  }

  /** Soon, because a permit lives for a minute or two. */
  private static Response withRetryAfter(Response response) {
    return response.withHeader("Retry-After", "1");
  }
}
