package dev.boundpermit.server.agent;

import dev.boundpermit.server.log.RequestLogEntry;
import java.util.Map;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** A request that the sidecar turns away before it is a call. Nothing is asked or sent for it. */
final class SidecarProblem extends Exception {
  private static final long serialVersionUID = 1L;

  private final int status;
  private final String reason;

  SidecarProblem(int status, String reason, String detail) {
    super(detail, null, false, false);
    this.status = status;
    this.reason = reason;
  }

  void send(Request request, Response response, Callback done) {
    RequestLogEntry.of(request).outcome("rejected").reason(reason);
    var problem = OutcomeResponses.problem(status, reason, String.valueOf(getMessage()), Map.of());
    OutcomeResponses.write(
        status == 429 ? problem.withHeader("Retry-After", "1") : problem, response, done);
  }
}
