package dev.boundpermit.verifier;

import dev.boundpermit.core.Response;
import dev.boundpermit.verifier.internal.http.RepeatedResponse;
import dev.boundpermit.verifier.store.Completion;
import java.util.List;

/**
 * The same request was verified and completed before. Do not act again: send {@link #response},
 * which is the stored one.
 *
 * <p>It is also the verdict on a {@linkplain #isClose close} that has an answer.
 */
public final class Repeat implements Verdict {
  private static final String REPLAYED = "Idempotent-Replayed";

  private final Permit permit;
  private final Completion completion;
  private final List<String> acceptEncoding;
  private final boolean isClose;

  Repeat(Permit permit, Completion completion, List<String> acceptEncoding) {
    this(permit, completion, acceptEncoding, false);
  }

  private Repeat(
      Permit permit, Completion completion, List<String> acceptEncoding, boolean isClose) {
    this.isClose = isClose;
    this.permit = permit;
    this.completion = completion;
    this.acceptEncoding = acceptEncoding;
  }

  /** Answers a close. Its response names the outcome, and has nothing of the application's. */
  static Repeat ofClose(Permit permit, Completion stored) {
    Response response = Response.json(200, "{\"outcome\":\"" + stored.outcome().code() + "\"}");
    Completion answer =
        switch (stored.outcome()) {
          case EFFECTED -> Completion.effected(stored.actionId().orElseThrow(), response);
          case NOTHING_DONE -> Completion.nothingDone(response);
          case EFFECT_UNKNOWN -> Completion.effectUnknown(response);
        };
    return new Repeat(
        permit, answer.withConfirmation(stored.confirmation().orElseThrow()), List.of(), true);
  }

  /**
   * Tells whether the request was a close, which asks what became of its permit. The {@link
   * #completion} then has the permit's outcome and confirmation, with the response to the close.
   */
  public boolean isClose() {
    return isClose;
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
   * can tell it from the first response. The filter and the proxy send this. The answer to a close
   * has no such field.
   */
  public Response markedResponse() {
    return isClose ? response() : response().withoutHeader(REPLAYED).withHeader(REPLAYED, "true");
  }

  @Override
  public String toString() {
    return isClose ? "closed (" + completion.outcome().code() + ')' : "repeat";
  }
}
