package dev.boundpermit.servlet;

import dev.boundpermit.verifier.http.IncomingBody;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.http.HttpServletRequest;

/** Gives a body's memory back when its request has ended. */
record BodyRelease(IncomingBody body) implements AsyncListener {
  /** Gives it back now or, if the application has gone async, when that completes. */
  static void after(HttpServletRequest request, IncomingBody body) {
    if (!request.isAsyncStarted() || body.length() == 0) {
      body.close();
      return;
    }
    try {
      request.getAsyncContext().addListener(new BodyRelease(body));
    } catch (IllegalStateException completedMeanwhile) {
      body.close();
    }
  }

  @Override
  public void onComplete(AsyncEvent event) {
    body.close();
  }

  /** A container forgets its listeners each time that the request goes async again. */
  @Override
  public void onStartAsync(AsyncEvent event) {
    event.getAsyncContext().addListener(this);
  }

  @Override
  public void onTimeout(AsyncEvent event) {}

  @Override
  public void onError(AsyncEvent event) {}
}
