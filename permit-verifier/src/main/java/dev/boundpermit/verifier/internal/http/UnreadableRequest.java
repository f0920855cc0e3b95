package dev.boundpermit.verifier.internal.http;

import dev.boundpermit.core.Response;
import dev.boundpermit.core.internal.body.FairShare;
import dev.boundpermit.core.internal.http.ProblemJson;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.verifier.Dependency;
import dev.boundpermit.verifier.Reason;
import dev.boundpermit.verifier.Step;
import java.util.LinkedHashMap;
import java.util.Map;

/** Why a request could not be handed to the verifier. */
public enum UnreadableRequest {
  TOO_LARGE(413, "Content Too Large", "The body is past the limit."),
  TOO_COSTLY(
      413, "Content Too Large", "Parsing the body would take more memory than one caller may use."),
  TOO_SLOW(408, "Request Timeout", "The body did not arrive in time."),
  BROKEN(400, "Bad Request", "The body is cut short, or its framing is broken."),
  TOO_MANY(429, "Too Many Requests", "This caller has too many large or slow bodies under way."),
  BUSY(503, "Service Unavailable", "Too many large or slow bodies are under way."),
  STOPPING(503, "Service Unavailable", "The server is stopping, and the body has not arrived."),
  DRAINED(
      500,
      "Internal Server Error",
      "An earlier filter has read the body. In a servlet container, map PermitFilter.bodyKeeper() ahead of it."),
  FORWARDED(403, "Forbidden", "A path that needs no permit was dispatched to one that does."),
  REROUTED(403, "Forbidden", "A filter has changed the method, the path or the query."),
  LIKE_AN_OPEN_ROUTE(
      403, "Forbidden", "A router could take this path for one that needs no permit."),
  MULTIPART(415, "Unsupported Media Type", "A report does not read a multipart body.");

  private final int status;
  private final String title;
  private final String detail;

  UnreadableRequest(int status, String title, String detail) {
    this.status = status;
    this.title = title;
    this.detail = detail;
  }

  public static UnreadableRequest of(FairShare.Shortage shortage) {
    return switch (shortage) {
      case TOO_LARGE -> TOO_COSTLY;
      case SHARE_IN_USE -> TOO_MANY;
      case BUSY -> BUSY;
    };
  }

  public int status() {
    return status;
  }

  public String detail() {
    return detail;
  }

  /** Tells whether the same request may well succeed in a moment. */
  public boolean isTemporary() {
    return status == 429 || status == 503;
  }

  public String code() {
    return Text.lowerAscii(name()).replace('_', '-');
  }

  /** The step or dependency tells a presenter that this attempt was not acted on. */
  public Response response() {
    Map<String, Object> members = new LinkedHashMap<>();
    if (status == 413) {
      members.put("step", Step.CONTENT.number());
      members.put("reason", Reason.CONTENT_MISMATCH.code());
    } else if (this == LIKE_AN_OPEN_ROUTE) {
      members.put("step", Step.ACTION.number());
      members.put("reason", Reason.ACTION_MISMATCH.code());
    } else if (isTemporary()) {
      members.put("dependency", Dependency.INTERNAL.code());
    }
    members.put("detail", detail);
    Response problem = ProblemJson.of(status, title, members);
    return isTemporary() ? problem.withHeader("Retry-After", "1") : problem;
  }
}
