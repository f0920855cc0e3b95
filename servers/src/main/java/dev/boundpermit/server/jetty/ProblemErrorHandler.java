package dev.boundpermit.server.jetty;

import dev.boundpermit.core.internal.http.ProblemJson;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.server.log.RequestLogEntry;
import java.nio.ByteBuffer;
import java.util.Map;
import org.eclipse.jetty.http.HttpException;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.handler.ErrorHandler;
import org.eclipse.jetty.util.Callback;

/**
 * Answers in problem JSON (RFC 9457) wherever Jetty would send a page of HTML: for a request that
 * it cannot parse, for {@code Response.writeError} and {@code sendError}, and for an exception.
 */
final class ProblemErrorHandler implements Request.Handler {
  @Override
  public boolean handle(Request request, Response response, Callback done) {
    Object failure = request.getAttribute(ErrorHandler.ERROR_EXCEPTION);
    int status = failure instanceof HttpException http ? http.getCode() : response.getStatus();
    response.setStatus(status);
    response.getHeaders().put(HttpHeader.CACHE_CONTROL, "no-store");
    response.getHeaders().put(RequestLogEntry.ID_FIELD, RequestLogEntry.of(request).id());
    if (HttpStatus.hasNoBody(status)) {
      done.succeeded();
      return true;
    }
    String title = HttpStatus.getMessage(status);
    // An exception's text may describe the server's insides, so it is not sent.
    String detail =
        failure != null && !(failure instanceof HttpException)
            ? "The request failed. The server's log says why."
            : request.getAttribute(ErrorHandler.ERROR_MESSAGE) instanceof String message
                ? Text.shorten(message)
                : title;
    response.getHeaders().put(HttpHeader.CONTENT_TYPE, ProblemJson.MEDIA_TYPE);
    response.write(
        true,
        ByteBuffer.wrap(ProblemJson.of(status, title, Map.of("detail", detail)).body()),
        done);
    return true;
  }
}
