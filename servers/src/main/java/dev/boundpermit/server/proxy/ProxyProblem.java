package dev.boundpermit.server.proxy;

import static dev.boundpermit.core.internal.text.Text.printable;

import dev.boundpermit.core.internal.http.ProblemJson;
import dev.boundpermit.server.body.UnreadBody;
import dev.boundpermit.server.log.RequestLogEntry;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/**
 * An answer that the proxy gives in place of the service's.
 *
 * @param reason the word for it in the log
 */
record ProxyProblem(int status, String reason, String detail) {
  static final ProxyProblem AMBIGUOUS_PATH =
      new ProxyProblem(
          400,
          "ambiguous-path",
          "Servers read this path in different ways, and one of them may need a permit.");
  static final ProxyProblem BODY_CUT_SHORT =
      new ProxyProblem(400, "broken", "The body did not arrive whole.");
  static final ProxyProblem PREFLIGHT =
      new ProxyProblem(
          403, "preflight", "A CORS preflight has no permit, and no open route takes this one.");
  static final ProxyProblem BODY_SILENT =
      new ProxyProblem(408, "too-slow", "The body stopped arriving.");
  static final ProxyProblem CONNECT =
      new ProxyProblem(501, "connect", "This proxy does not take CONNECT.");
  static final ProxyProblem BUSY =
      new ProxyProblem(503, "busy", "Too many requests are under way, and nothing was done.");
  static final ProxyProblem STOPPING =
      new ProxyProblem(503, "stopping", "The proxy is stopping. The service may have acted.");

  /** Returns the problem of a service that gave no whole answer, and logs the cause. */
  static ProxyProblem ofUpstream(Throwable cause, boolean mayHaveArrived, RequestLogEntry log) {
    log.detail("upstream_error", describe(cause));
    boolean timeout = cause instanceof TimeoutException;
    return mayHaveArrived
        ? new ProxyProblem(
            timeout ? 504 : 502,
            timeout ? "upstream-timeout" : "upstream-failed",
            "The service gave no whole answer, and may have acted.")
        : new ProxyProblem(
            timeout ? 504 : 502,
            "upstream-unreachable",
            "The service could not be reached, and nothing was done.");
  }

  /** Jetty ends some messages with a dump of its connection, which this leaves out. */
  static String describe(Throwable cause) {
    return printable(cause.toString().replaceFirst("(?s)(: | on )[\\w.$]*HttpConnection.*", ""));
  }

  dev.boundpermit.core.Response toResponse() {
    return ProblemJson.of(status, HttpStatus.getMessage(status), Map.of("detail", detail));
  }

  /** Answers a request whose body nothing will read. */
  void refuse(Request request, Response response, Callback callback) {
    UnreadBody.closeAfter(request, response);
    send(request, response, callback);
  }

  /** Unlike Jetty's {@code writeError}, this leaves alone a body that is still being read. */
  void send(Request request, Response response, Callback callback) {
    RequestLogEntry.of(request).reason(reason);
    response.setStatus(status);
    response.getHeaders().put(HttpHeader.CONTENT_TYPE, ProblemJson.MEDIA_TYPE);
    if (status == HttpStatus.SERVICE_UNAVAILABLE_503) {
      response.getHeaders().put(HttpHeader.RETRY_AFTER, 1);
    }
    response.write(true, ByteBuffer.wrap(toResponse().body()), callback);
  }
}
