package dev.boundpermit.servlet;

import dev.boundpermit.core.Response;
import dev.boundpermit.core.internal.http.ProblemJson;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.verifier.Dependency;
import dev.boundpermit.verifier.Reason;
import dev.boundpermit.verifier.Step;
import java.util.LinkedHashMap;
import java.util.Map;

/** Why a request could not be handed to the verifier. */
enum UnreadableRequest {
  TOO_LARGE(413, "Content Too Large", "The body is past the limit."),
  TOO_SLOW(408, "Request Timeout", "The body did not arrive in time."),
  BROKEN(400, "Bad Request", "The body is cut short, or its framing is broken."),
  BUSY(503, "Service Unavailable", "Too many large bodies are being read."),
  DRAINED(
      500,
      "Internal Server Error",
      "An earlier filter has read the body. Map PermitFilter.bodyKeeper() ahead of it."),
  FORWARDED(403, "Forbidden", "A path that needs no permit was dispatched to one that does."),
  MULTIPART(415, "Unsupported Media Type", "A report does not read a multipart body.");

  private final int status;
  private final String title;
  final String detail;

  UnreadableRequest(int status, String title, String detail) {
    this.status = status;
    this.title = title;
    this.detail = detail;
  }

  String code() {
    return Text.lowerAscii(name()).replace('_', '-');
  }

  /** The step or dependency tells a presenter that this attempt was not acted on. */
  Response response() {
    Map<String, Object> members = new LinkedHashMap<>();
    if (this == TOO_LARGE) {
      members.put("step", Step.CONTENT.number());
      members.put("reason", Reason.CONTENT_MISMATCH.code());
    } else if (this == BUSY) {
      members.put("dependency", Dependency.INTERNAL.code());
    }
    members.put("detail", detail);
    Response problem = ProblemJson.of(status, title, members);
    return this == BUSY ? problem.withHeader("Retry-After", "1") : problem;
  }
}
