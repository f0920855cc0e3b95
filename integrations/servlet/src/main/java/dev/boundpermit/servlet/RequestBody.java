package dev.boundpermit.servlet;

import dev.boundpermit.servlet.internal.UnreadableRequest;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;

/**
 * What was read of a request's body: all of it, unless there is a fault.
 *
 * @param touched whether the container's stream was taken
 * @param release gives back the memory that the bytes were charged
 */
@SuppressWarnings("ArrayRecordComponent") // It is handed on, never compared.
record RequestBody(
    byte[] bytes, @Nullable UnreadableRequest fault, boolean touched, Runnable release)
    implements AutoCloseable {
  static RequestBody unread(@Nullable UnreadableRequest fault) {
    return new RequestBody(new byte[0], fault, false, () -> {});
  }

  /** Returns a request from which the application can read the body as if we had not. */
  HttpServletRequest replay(HttpServletRequest request, HttpServletResponse response) {
    return touched ? new ReplayedRequest(request, response, bytes, fault == null) : request;
  }

  @Override
  public void close() {
    release.run();
  }
}
