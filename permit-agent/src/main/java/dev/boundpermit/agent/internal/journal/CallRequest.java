package dev.boundpermit.agent.internal.journal;

import dev.boundpermit.agent.internal.decider.ExactJson;
import dev.boundpermit.agent.internal.decider.Question;
import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.text.FormatException;
import org.jspecify.annotations.Nullable;

/**
 * A call as it arrives.
 *
 * @param request what an API is sent; null for a tool
 * @param key the idempotency key
 */
public record CallRequest(
    Question question, @Nullable ApiRequest request, @Nullable String key, boolean readOnly) {

  public static String checkedKey(String key) {
    if (!key.matches("[ -~]{1,255}")) {
      throw new FormatException("an idempotency key must be 1 to 255 printable ASCII characters");
    }
    return key;
  }

  /** Returns a digest that equal actions share, however their requests are spelled. */
  String fingerprint() {
    return Digests.ofTuple(
        request == null ? "" : request.audience(),
        request == null ? question.type() : request.type(),
        ExactJson.normalized(question.params()));
  }
}
