package dev.boundpermit.verifier;

import dev.boundpermit.core.Response;
import dev.boundpermit.verifier.internal.http.RepeatedResponse;
import dev.boundpermit.verifier.store.Completion;
import java.util.List;

/**
 * The same request was verified and completed before. Do not act again: send {@link #response},
 * which is the stored one.
 */
public final class Repeat implements Verdict {
  private static final String REPLAYED = "Idempotent-Replayed";

  private final Permit permit;
  private final Completion completion;
  private final List<String> acceptEncoding;

  Repeat(Permit permit, Completion completion, List<String> acceptEncoding) {
    this.permit = permit;
    this.completion = completion;
    this.acceptEncoding = acceptEncoding;
  }

  /** Returns the permit. */
  public Permit permit() {
    return permit;
  }

  /** Returns what was stored the first time. */
  public Completion completion() {
    return completion;
  }

  /**
   * Returns the stored response and confirmation. A gzip body is decompressed unless this request
   * accepts gzip. If the body was not kept, the field {@code AADP-Body-Omitted} says so.
   */
  public Response response() {
    return RepeatedResponse.of(
        ConfirmedResponses.confirmed(completion.response(), completion.confirmation().orElse(null)),
        completion.bodyOmitted(),
        acceptEncoding);
  }

  /**
   * Returns {@link #response} with the field {@code Idempotent-Replayed: true}, by which a caller
   * can tell it from the first response. The filter and the proxy send this.
   */
  public Response markedResponse() {
    return response().withoutHeader(REPLAYED).withHeader(REPLAYED, "true");
  }

  @Override
  public String toString() {
    return "repeat";
  }
}
