package dev.boundpermit.servlet;

import dev.boundpermit.verifier.http.GateResponse;
import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Renders an error while the response is still held, so that a repeat gets the same page. */
final class ErrorPage {
  private ErrorPage() {}

  static void render(
      @Nullable String path,
      @Nullable HttpServletRequest request,
      HeldResponse response,
      String message,
      @Nullable Throwable failure)
      throws IOException {
    int status = response.getStatus();
    if (path != null && request != null) {
      request.setAttribute(RequestDispatcher.ERROR_STATUS_CODE, status);
      request.setAttribute(RequestDispatcher.ERROR_MESSAGE, message);
      request.setAttribute(RequestDispatcher.ERROR_REQUEST_URI, request.getRequestURI());
      request.setAttribute(RequestDispatcher.ERROR_EXCEPTION, failure);
      try {
        request.getRequestDispatcher(path).forward(request, response);
        if (response.takeError().isEmpty()) {
          response.setStatus(status);
          return;
        }
      } catch (IOException | ServletException | RuntimeException e) {
        VerifiedExchange.LOG.log(System.Logger.Level.ERROR, "the error page failed", e);
      } finally {
        // Tomcat would take it for a failure that it has yet to show.
        request.removeAttribute(RequestDispatcher.ERROR_EXCEPTION);
      }
    }
    response.resetBuffer();
    Responses.send(GateResponse.errorPage(status), response);
  }
}
