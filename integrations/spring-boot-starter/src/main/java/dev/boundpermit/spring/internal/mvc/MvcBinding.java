package dev.boundpermit.spring.internal.mvc;

import dev.boundpermit.spring.internal.handler.VerifiedBinding;
import dev.boundpermit.verifier.http.VerifiedCall;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.springframework.web.bind.WebDataBinder;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.bind.annotation.InitBinder;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerRequest;

/** Applies {@link VerifiedBinding} to controllers and to router functions. */
@ControllerAdvice
public final class MvcBinding implements HandlerInterceptor {
  @InitBinder
  void restrict(WebDataBinder binder, HttpServletRequest request) {
    if (request.getAttribute(VerifiedCall.class.getName()) instanceof VerifiedCall call) {
      VerifiedBinding.restrict(binder, call);
    }
  }

  @Override
  public boolean preHandle(
      HttpServletRequest request, HttpServletResponse response, Object handler) {
    if (request.getAttribute(VerifiedCall.class.getName()) instanceof VerifiedCall call
        && request.getAttribute(RouterFunctions.REQUEST_ATTRIBUTE)
            instanceof ServerRequest routed) {
      request.setAttribute(
          RouterFunctions.REQUEST_ATTRIBUTE,
          VerifiedBinding.restrictBind(ServerRequest.class, routed, call));
    }
    return true;
  }
}
