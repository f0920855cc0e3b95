package dev.boundpermit.spring.internal.handler;

import dev.boundpermit.verifier.http.VerifiedCall;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.springframework.core.BridgeMethodResolver;
import org.springframework.web.method.HandlerMethod;
import org.springframework.web.method.annotation.HandlerMethodValidationException;
import org.springframework.web.method.annotation.HandlerMethodValidator;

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

  /**
   * Spring validates a method's arguments and calls the method in one step, with no hook between.
   * So only the stack shows that this exception came from that check.
   */
  public void handlingFailed(Throwable failure) {
    if (failure instanceof HandlerMethodValidationException invalid
        && handler instanceof HandlerMethod method
        && invalid.getMethod().equals(BridgeMethodResolver.findBridgedMethod(method.getMethod()))) {
      StackTraceElement[] frames = invalid.getStackTrace();
      if (frames.length > 1
          && frames[0].getClassName().equals(HandlerMethodValidator.class.getName())
          && frames[0].getMethodName().equals("applyArgumentValidation")
          && frames[1]
              .getClassName()
              .matches("org\\.springframework\\.web\\..*\\.InvocableHandlerMethod")) {
        handlerNotEntered();
      }
    }
  }
}
