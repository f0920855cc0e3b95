package dev.boundpermit.spring.internal.handler;

import dev.boundpermit.verifier.http.VerifiedCall;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.springframework.web.method.HandlerMethod;

/**
 * Follows a verified request through Spring's dispatcher, and tells its call if it fails before its
 * handler is entered. That goes by where a failure arose and never by its type or its status, since
 * a handler can throw or send the same.
 */
public final class HandlerEntry {
  private final VerifiedCall call;
  private final AtomicBoolean isDispatched = new AtomicBoolean();
  private volatile @Nullable Object handler;

  public HandlerEntry(VerifiedCall call) {
    this.call = call;
  }

  /** After an earlier dispatch of the same request, nothing is certain. */
  public void handlerChosen(Object chosen, ModelMethods modelMethods) {
    handler = chosen;
    if (isDispatched.getAndSet(true)
        || (chosen instanceof HandlerMethod method && modelMethods.runBefore(method))) {
      call.handlerMayHaveRun();
    }
  }

  /** Says that the dispatcher failed, which is before any handler unless one has been chosen. */
  public void dispatchFailed() {
    if (!isDispatched.getAndSet(true)) {
      call.failedBeforeHandler();
    }
  }

  /** Says that the chosen handler will not be called, or is one that only serves files. */
  public void handlerNotEntered() {
    if (handler != null) {
      call.failedBeforeHandler();
    }
  }

  /** Says that the chosen handler's invocation failed, before or after the handler was entered. */
  public void handlingFailed(Throwable failure) {
    if (handler instanceof HandlerMethod method && ArgumentValidation.threw(failure, method)) {
      handlerNotEntered();
    }
  }
}
