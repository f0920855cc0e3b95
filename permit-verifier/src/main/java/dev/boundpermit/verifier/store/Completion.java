package dev.boundpermit.verifier.store;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.Response;
import dev.boundpermit.core.internal.text.Text;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The stored result of a verified request. Immutable. A store keeps the bytes of {@link #encode},
 * which carry their own version, and need not know what is in them.
 */
public final class Completion {
  /** The confirmation holds the action's id, and must fit into an HTTP header. */
  private static final int MAX_ACTION_ID = 256;

  private final Outcome outcome;
  private final @Nullable String actionId;
  private final Response response;
  private final boolean bodyOmitted;
  private final @Nullable String confirmation;

  Completion(
      Outcome outcome,
      @Nullable String actionId,
      Response response,
      boolean bodyOmitted,
      @Nullable String confirmation) {
    this.confirmation = confirmation;
    this.outcome = outcome;
    this.actionId = actionId;
    this.response = requireNonNull(response, "response");
    this.bodyOmitted = bodyOmitted;
  }

  /**
   * Says that the action was carried out.
   *
   * @param actionId the application's own name for the effect, of 1 to 256 characters
   */
  public static Completion effected(String actionId, Response response) {
    if (actionId.isEmpty() || actionId.length() > MAX_ACTION_ID) {
      throw new IllegalArgumentException(
          "an action's id has 1 to " + MAX_ACTION_ID + " characters");
    }
    return new Completion(Outcome.EFFECTED, actionId, response, false, null);
  }

  /** Says that nothing at all was done. */
  public static Completion nothingDone(Response response) {
    return new Completion(Outcome.NOTHING_DONE, null, response, false, null);
  }

  /** Says that nobody knows whether the action was carried out. */
  public static Completion effectUnknown(Response response) {
    return new Completion(Outcome.EFFECT_UNKNOWN, null, response, false, null);
  }

  /**
   * Reads what {@link #encode} wrote, in this release or an earlier one.
   *
   * @throws ConsumeStoreException if the bytes are damaged or of a later format
   */
  public static Completion decode(byte[] encoded) {
    return CompletionFormat.read(encoded);
  }

  /** Returns the bytes to store. */
  public byte[] encode() {
    return CompletionFormat.write(this);
  }

  /** Returns what was done. */
  public Outcome outcome() {
    return outcome;
  }

  /** Tells whether the outcome is certain, so that the record may be purged in time. */
  public boolean isSettled() {
    return outcome != Outcome.EFFECT_UNKNOWN;
  }

  /** Returns the application's name for the effect, if there was one. */
  public Optional<String> actionId() {
    return Optional.ofNullable(actionId);
  }

  /** Returns the response for a repeat. */
  public Response response() {
    return response;
  }

  /** Returns the signed confirmation, if the verifier had a key. */
  public Optional<String> confirmation() {
    return Optional.ofNullable(confirmation);
  }

  /**
   * Tells whether the response's body was too large to keep, or was dropped after the permit
   * expired.
   */
  public boolean bodyOmitted() {
    return bodyOmitted;
  }

  /** Returns this result with a confirmation. */
  public Completion withConfirmation(String token) {
    return new Completion(outcome, actionId, response, bodyOmitted, token);
  }

  /** Returns this result with another response. */
  public Completion withResponse(Response other) {
    return new Completion(outcome, actionId, other, bodyOmitted, confirmation);
  }

  /** Returns this result without the response's body, and without the fields that describe it. */
  public Completion withoutBody() {
    Response rest = response.withBody(new byte[0]);
    for (String name : response.headers().keySet()) {
      rest = Text.lowerAscii(name).startsWith("content-") ? rest.withoutHeader(name) : rest;
    }
    return new Completion(outcome, actionId, rest, true, confirmation);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Completion that
        && outcome == that.outcome
        && Objects.equals(actionId, that.actionId)
        && response.equals(that.response)
        && bodyOmitted == that.bodyOmitted
        && Objects.equals(confirmation, that.confirmation);
  }

  @Override
  public int hashCode() {
    return Objects.hash(outcome, actionId, response);
  }

  @Override
  public String toString() {
    return "Completion[" + outcome.code() + ", " + response + ']';
  }
}
