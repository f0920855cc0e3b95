package dev.boundpermit.issuer;

import static dev.boundpermit.core.internal.text.Text.printable;

import dev.boundpermit.core.Response;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.jws.ConfirmationFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What came of one attempt to close a permit. Immutable. */
public final class Closing {
  /** What the presenter knows. */
  public enum Outcome {
    /** The recipient confirmed that it carried the action out. */
    EFFECTED,
    /**
     * The recipient confirmed that the permit is used up and nothing was done. A new one is safe.
     */
    NOTHING_HAPPENED,
    /** The action has begun and has no result yet. It is running, or its process has crashed. */
    UNFINISHED,
    /**
     * The effect is unknown, or the recipient cannot tell, refuses the close or does not serve
     * closes. Only its operator can find out more.
     */
    UNKNOWN,
    /** No answer came, or the recipient has temporary trouble. Close the permit again. */
    UNANSWERED
  }

  private final Outcome outcome;
  private final @Nullable Confirmation confirmation;
  private final String detail;

  private Closing(Outcome outcome, @Nullable Confirmation confirmation, String detail) {
    this.outcome = outcome;
    this.confirmation = confirmation;
    this.detail = detail;
  }

  static Closing unanswered(String cause) {
    return new Closing(Outcome.UNANSWERED, null, printable(cause));
  }

  static Closing of(Response response, ConfirmationVerifier verifier, String permit) {
    List<String> tokens = response.headers().get(ConfirmationFormat.FIELD);
    if (tokens == null) {
      return unconfirmed(response);
    }
    try {
      // It may be about any delivery of the permit, of which a restarted agent knows nothing.
      Confirmation confirmation = verifier.verifyForPermit(String.join(",", tokens), permit);
      String detail =
          confirmation.showsNoEffect()
              ? "the permit is used up, and nothing was done"
              : confirmation.toString();
      return new Closing(outcomeOf(confirmation), confirmation, detail);
    } catch (ConfirmationException e) {
      return new Closing(Outcome.UNKNOWN, null, "the confirmation is not valid: " + e.getMessage());
    }
  }

  /** Returns what the presenter knows. */
  public Outcome outcome() {
    return outcome;
  }

  /** Returns the answer's confirmation, if it has one that holds for this permit. */
  public Optional<Confirmation> confirmation() {
    return Optional.ofNullable(confirmation);
  }

  /** Returns one line, safe to print. Its wording may change. */
  @Override
  public String toString() {
    return outcome + ": " + detail;
  }

  private static Outcome outcomeOf(Confirmation confirmation) {
    if (confirmation.outcome() == Confirmation.Outcome.EFFECTED) {
      return Outcome.EFFECTED;
    }
    return confirmation.showsNoEffect() ? Outcome.NOTHING_HAPPENED : Outcome.UNKNOWN;
  }

  /** An unsigned answer proves nothing, so it only says whether to ask again. */
  private static Closing unconfirmed(Response response) {
    Map<String, @Nullable Object> problem = Answer.problem(response);
    if (response.status() == 409 && problem.get("retryable") instanceof Boolean again && again) {
      return new Closing(Outcome.UNFINISHED, null, "the recipient has no result yet");
    }
    String detail = "status " + response.status() + " with no confirmation";
    if ("cannot-tell".equals(problem.get("reason"))) {
      detail = "the recipient cannot tell whether the permit was used";
    } else if (problem.containsKey("step")) {
      detail =
          "the close was refused at step "
              + JsonWriter.brief(problem.get("step"))
              + ", "
              + JsonWriter.brief(problem.get("reason"));
    } else if (problem.containsKey("dependency")) {
      detail = "the recipient could not reach " + JsonWriter.brief(problem.get("dependency"));
    }
    boolean mayPass = Answer.PASSING_TROUBLE.contains(response.status());
    return new Closing(mayPass ? Outcome.UNANSWERED : Outcome.UNKNOWN, null, detail);
  }
}
