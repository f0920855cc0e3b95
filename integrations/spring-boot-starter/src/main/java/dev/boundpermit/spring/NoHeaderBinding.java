package dev.boundpermit.spring;

import dev.boundpermit.servlet.PermitFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.springframework.aop.support.AopUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.bind.WebDataBinder;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.bind.annotation.InitBinder;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerRequest;

/**
 * Spring fills a model's missing members from the request's headers, for which no permit vouches.
 */
@ControllerAdvice
final class NoHeaderBinding implements HandlerInterceptor {
  @InitBinder
  void bindNoHeaders(WebDataBinder binder, HttpServletRequest request) {
    if (PermitFilter.verified(request).isPresent()) {
      restrict(binder);
    }
  }

  /** A router function makes its own binder, which no advice reaches. */
  @Override
  public boolean preHandle(
      HttpServletRequest request, HttpServletResponse response, Object handler) {
    if (PermitFilter.verified(request).isPresent()
        && request.getAttribute(RouterFunctions.REQUEST_ATTRIBUTE)
            instanceof ServerRequest routed) {
      request.setAttribute(RouterFunctions.REQUEST_ATTRIBUTE, restricted(routed));
    }
    return true;
  }

  @SuppressWarnings("unchecked") // It is the declared type of bind's second parameter.
  private static Object restricted(ServerRequest request) {
    return Proxy.newProxyInstance(
        ServerRequest.class.getClassLoader(),
        new Class<?>[] {ServerRequest.class},
        (self, method, arguments) -> {
          if (!method.getName().equals("bind")) {
            return AopUtils.invokeJoinpointUsingReflection(request, method, arguments);
          }
          Consumer<WebDataBinder> restriction = NoHeaderBinding::restrict;
          return request.bind(
              (Class<?>) arguments[0],
              arguments.length == 1
                  ? restriction
                  : ((Consumer<WebDataBinder>) arguments[1]).andThen(restriction));
        });
  }

  /**
   * By name, since Spring 6 and 7 have the binder in different packages. One with no such method
   * binds no headers.
   */
  private static void restrict(WebDataBinder binder) {
    Method adder =
        ReflectionUtils.findMethod(binder.getClass(), "addHeaderPredicate", Predicate.class);
    if (adder != null) {
      ReflectionUtils.invokeMethod(adder, binder, (Predicate<String>) name -> false);
    }
  }
}
