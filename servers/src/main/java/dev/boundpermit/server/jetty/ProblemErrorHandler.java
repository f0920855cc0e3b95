package dev.boundpermit.server.jetty;

import dev.boundpermit.core.internal.http.ProblemJson;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.server.log.RequestLogEntry;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;
import org.eclipse.jetty.http.HttpException;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.io.QuietException;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.handler.ErrorHandler;
import org.eclipse.jetty.util.Callback;

/**
 * Answers in problem JSON (RFC 9457) wherever Jetty would send a page of HTML: for a request that
 * it cannot parse, for {@code Response.writeError} and {@code sendError}, and for an exception.
 */
final class ProblemErrorHandler implements Request.Handler {
  private static final System.Logger LOG = System.getLogger("dev.boundpermit");
  private static final int FRAMES_LOGGED = 5;

  @Override
  public boolean handle(Request request, Response response, Callback done) {
    Object failure = request.getAttribute(ErrorHandler.ERROR_EXCEPTION);
    int status = failure instanceof HttpException http ? http.getCode() : response.getStatus();
    response.setStatus(status);
    response.getHeaders().put(HttpHeader.CACHE_CONTROL, "no-store");
    String id = RequestLogEntry.of(request).id();
    response.getHeaders().put(RequestLogEntry.ID_FIELD, id);
    if (failure instanceof Throwable thrown
        && !(thrown instanceof HttpException || thrown instanceof QuietException)) {
      LOG.log(System.Logger.Level.ERROR, "request " + id + " failed: " + describe(thrown));
    }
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

  /** One line, since an exception's text may quote the caller. */
  private static String describe(Throwable failure) {
    return Text.printable(
        Text.shorten(failure.toString())
            + Arrays.stream(failure.getStackTrace())
                .limit(FRAMES_LOGGED)
                .map(frame -> " at " + frame)
                .collect(Collectors.joining()));
  }
}
