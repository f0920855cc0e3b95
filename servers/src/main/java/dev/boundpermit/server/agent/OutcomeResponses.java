package dev.boundpermit.server.agent;

import dev.boundpermit.agent.Outcome;
import dev.boundpermit.core.Response;
import dev.boundpermit.core.internal.http.ProblemJson;
import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.jws.ConfirmationFormat;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.server.jetty.HopFields;
import dev.boundpermit.server.log.RequestLogEntry;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.util.Callback;

/** Says an outcome in HTTP. A status of success always means that the action was carried out. */
final class OutcomeResponses {
  private static final String OUTCOME = "Permit-Outcome";
  private static final String CALL_ID = "Permit-Call-Id";
  private static final String DETAIL = "Permit-Detail";
  private static final int LONGEST_DETAIL = 2000;
  private static final String REPEAT = "Idempotent-Replayed";

  private OutcomeResponses() {}

  /**
   * @param upstream the recipient's URL, with a slash at its end
   * @param own the sidecar's URL, likewise
   */
  static Response of(Outcome outcome, String upstream, String own) {
    Response response =
        outcome
            .response()
            .filter(answer -> isPassedOn(outcome, answer))
            .map(answer -> explained(passedOn(answer, upstream, own), outcome))
            .orElseGet(() -> own(outcome));
    response = response.withHeader(OUTCOME, outcome.kind().code());
    if (!outcome.callId().isEmpty()) {
      response = response.withHeader(CALL_ID, outcome.callId());
    }
    if (outcome.confirmation().isPresent()) {
      response = response.withHeader(ConfirmationFormat.FIELD, outcome.confirmation().get());
    }
    return outcome.isRepeat() ? response.withHeader(REPEAT, "true") : response;
  }

  /**
   * A recipient's refusal of a permit means nothing to an agent that never saw the permit. And
   * doubt is never a 4xx, which clients read as "nothing was done".
   */
  private static boolean isPassedOn(Outcome outcome, Response answer) {
    return switch (outcome.kind()) {
      case DONE -> true;
      case UNKNOWN -> answer.status() >= 500;
      default -> !outcome.reason().equals("refused") && answer.status() >= 400;
    };
  }

  /** The API's error keeps its body, so the sidecar's own words go into a header. */
  private static Response explained(Response answer, Outcome outcome) {
    if (outcome.kind() == Outcome.Kind.DONE) {
      return answer;
    }
    String text = outcome.message().replaceAll("[^ -~]", "?");
    return answer.withHeader(DETAIL, text.substring(0, Math.min(text.length(), LONGEST_DETAIL)));
  }

  private static Response passedOn(Response answer, String upstream, String own) {
    HttpFields.Mutable fields = HttpFields.build();
    answer.headers().forEach(fields::add);
    Set<String> dropped = new HashSet<>(HopFields.namesIn(fields));
    dropped.addAll(
        List.of(
            "Date",
            RequestLogEntry.ID_FIELD,
            ConfirmationFormat.FIELD,
            OUTCOME,
            CALL_ID,
            DETAIL,
            REPEAT));
    Response response = answer;
    for (String name : dropped) {
      response = response.withoutHeader(name);
    }
    String location = fields.get(HttpHeader.LOCATION);
    return location != null && location.startsWith(upstream)
        ? response
            .withoutHeader("Location")
            .withHeader("Location", own + location.substring(upstream.length()))
        : response;
  }

  private static Response own(Outcome outcome) {
    Map<String, Object> members = new LinkedHashMap<>();
    members.put("outcome", outcome.kind().code());
    outcome.approvalId().ifPresent(id -> members.put("approval_id", id));
    outcome.actionId().ifPresent(id -> members.put("action_id", id));
    Optional<Response> refusal =
        outcome
            .response()
            .filter(answer -> outcome.reason().equals("refused") && answer.status() == 403);
    if (refusal.isPresent()) {
      return refused(refusal.get(), outcome, members);
    }
    int status =
        switch (outcome.kind()) {
          case DONE -> 200;
          case DENIED -> 403;
          case WAITING, RUNNING -> 409;
          case KEY_REUSED -> 422;
          case FAILED, NOT_DONE -> 502;
          case UNAVAILABLE -> 503;
          case UNKNOWN -> 504;
        };
    if (status == 200) {
      members.put("detail", outcome.message() + " Its response was lost.");
      return Response.json(status, JsonWriter.compact(members));
    }
    Response problem = problem(status, outcome.reason(), outcome.message(), members);
    return outcome
        .retryAfter()
        .map(wait -> problem.withHeader("Retry-After", Long.toString(wait.toSeconds())))
        .orElse(problem);
  }

  /** Keeps the recipient's reason and step, and adds what they mean. */
  private static Response refused(Response refusal, Outcome outcome, Map<String, Object> members) {
    String reason = outcome.reason();
    try {
      Fields problem = new Fields(StrictJson.object(refusal.body(), JsonLimits.DEFAULT));
      members.put("step", problem.count("step"));
      reason = problem.string("reason");
    } catch (FormatException isAnotherBody) {
      // The outcome's own message has the cause.
    }
    String detail =
        "The decider permitted this, but the API refused the permit, so their settings disagree. "
            + outcome.message();
    return problem(403, reason, detail, members);
  }

  static Response problem(int status, String reason, String detail, Map<String, Object> more) {
    Map<String, Object> members = new LinkedHashMap<>();
    members.put("reason", reason);
    members.put("detail", detail);
    members.putAll(more);
    return ProblemJson.of(status, HttpStatus.getMessage(status), members);
  }

  static void write(Response answer, org.eclipse.jetty.server.Response to, Callback done) {
    to.setStatus(answer.status());
    answer
        .headers()
        .forEach((name, lines) -> lines.forEach(line -> to.getHeaders().add(name, line)));
    to.write(true, ByteBuffer.wrap(answer.body()), done);
  }
}
