package dev.boundpermit.servlet;

import dev.boundpermit.servlet.internal.UnreadableRequest;
import dev.boundpermit.verifier.Verdict;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;

/**
 * What was read of a request's body: all of it, unless there is a fault or a refusal.
 *
 * @param refusal the verdict on the head alone, after which the body was not read
 * @param touched whether the container's stream was taken
 * @param release gives back the memory that the body was charged
 */
@SuppressWarnings("ArrayRecordComponent") // It is handed on, never compared.
record RequestBody(
    byte[] bytes,
    @Nullable UnreadableRequest fault,
    @Nullable Verdict refusal,
    boolean touched,
    Runnable release) {
  static RequestBody unread(@Nullable UnreadableRequest fault) {
    return new RequestBody(new byte[0], fault, null, false, () -> {});
  }

  /** A filter between the keeper and the check finds this body empty, and so cannot wait for it. */
  static RequestBody refused(Verdict refusal) {
    return new RequestBody(new byte[0], null, refusal, true, () -> {});
  }

  /** Returns a request from which the application can read the body as if we had not. */
  HttpServletRequest replay(HttpServletRequest request, HttpServletResponse response) {
    return touched ? new ReplayedRequest(request, response, bytes, fault == null) : request;
  }

  /** Gives the memory back, now or, if the application has gone async, when it completes. */
  void releaseAfter(HttpServletRequest request) {
    if (!request.isAsyncStarted() || bytes.length == 0) {
      release.run();
      return;
    }
    try {
      request.getAsyncContext().addListener(new OnCompletion(release));
    } catch (IllegalStateException completedMeanwhile) {
      release.run();
    }
  }

  private record OnCompletion(Runnable work) implements AsyncListener {
    @Override
    public void onComplete(AsyncEvent event) {
      work.run();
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
}
