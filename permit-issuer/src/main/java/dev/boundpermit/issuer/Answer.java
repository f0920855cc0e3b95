package dev.boundpermit.issuer;

import static dev.boundpermit.core.internal.text.Text.printable;
import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.Response;
import dev.boundpermit.core.internal.http.ProblemJson;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.jws.ConfirmationFormat;
import dev.boundpermit.core.internal.text.FormatException;
import java.math.BigInteger;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What one attempt shows. */
record Answer(
    Kind kind, @Nullable Response response, @Nullable Confirmation confirmation, String detail) {
  static final Set<Integer> PASSING_TROUBLE = Set.of(408, 429, 502, 503, 504);
  private static final int MAX_PROBLEM_BYTES = 4096;

  enum Kind {
    EFFECTED,
    NOTHING_HAPPENED,
    REFUSED,
    /** Not acted on, and worth sending again. */
    NOT_CHECKED,
    /** Perhaps acted on, and worth sending again. */
    UNANSWERED,
    /** Perhaps acted on, and a retry would learn no more. */
    UNKNOWN
  }

  /** Checks the confirmation that a response carries. */
  interface Check {
    Confirmation verify(String token) throws ConfirmationException;
  }

  static Answer none(Sender.Failed failed) {
    String cause = printable(failed.cause());
    return failed.sent()
        ? new Answer(Kind.UNANSWERED, null, null, cause)
        : new Answer(Kind.NOT_CHECKED, null, null, "no connection was made: " + cause);
  }

  static Answer of(Response response, Check check) {
    List<String> tokens = response.headers().get(ConfirmationFormat.FIELD);
    if (tokens == null) {
      return unconfirmed(response);
    }
    try {
      Confirmation confirmation = check.verify(String.join(",", tokens));
      return new Answer(
          kindOf(confirmation, response), response, confirmation, confirmation.toString());
    } catch (ConfirmationException e) {
      return new Answer(
          Kind.UNKNOWN, response, null, "the confirmation is not valid: " + e.getMessage());
    }
  }

  Duration retryAfter() {
    String seconds =
        response == null
            ? ""
            : String.join(",", response.headers().getOrDefault("Retry-After", List.of()));
    return Duration.ofSeconds(seconds.matches("[0-9]{1,6}") ? Long.parseLong(seconds) : 0);
  }

  private static Kind kindOf(Confirmation confirmation, Response response) {
    if (confirmation.outcome() != Confirmation.Outcome.REFUSED) {
      return confirmation.outcome() == Confirmation.Outcome.EFFECTED ? Kind.EFFECTED : Kind.UNKNOWN;
    } else if (confirmation.showsNoEffect()) {
      return Kind.NOTHING_HAPPENED;
    } else if (confirmation.dependency().isPresent()) {
      return Kind.NOT_CHECKED;
    } else if (confirmation.step().orElse(0) == 13) {
      // The id is in use, or the store has forgotten whether it is: someone may have acted on it.
      return response.headers().containsKey("Retry-After") ? Kind.UNANSWERED : Kind.UNKNOWN;
    }
    return Kind.REFUSED;
  }

  /**
   * A recipient signs nothing up to step 8, nor for most dependencies. Any other unsigned answer
   * may have come from a proxy, so it proves nothing.
   */
  private static Answer unconfirmed(Response response) {
    Map<String, @Nullable Object> problem = problem(response);
    if (response.status() / 100 == 4
        && problem.get("step") instanceof BigInteger step
        && step.compareTo(BigInteger.valueOf(8)) <= 0) {
      return new Answer(
          Kind.REFUSED,
          response,
          null,
          "refused at step " + step + ", " + JsonWriter.brief(problem.get("reason")));
    } else if ((response.status() == 429 || response.status() == 503)
        && problem.get("dependency") instanceof String dependency) {
      return new Answer(
          Kind.NOT_CHECKED, response, null, "the recipient could not reach " + quote(dependency));
    }
    return new Answer(
        PASSING_TROUBLE.contains(response.status()) ? Kind.UNANSWERED : Kind.UNKNOWN,
        response,
        null,
        "status " + response.status() + " with no confirmation");
  }

  static Map<String, @Nullable Object> problem(Response response) {
    boolean isProblem =
        response.headers().getOrDefault("Content-Type", List.of()).stream()
            .anyMatch(type -> type.startsWith(ProblemJson.MEDIA_TYPE));
    try {
      return isProblem && response.bodyLength() <= MAX_PROBLEM_BYTES
          ? StrictJson.object(response.body(), JsonLimits.DEFAULT)
          : Map.of();
    } catch (FormatException notJson) {
      return Map.of();
    }
  }
}
