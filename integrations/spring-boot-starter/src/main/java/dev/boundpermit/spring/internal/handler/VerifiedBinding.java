package dev.boundpermit.spring.internal.handler;

import dev.boundpermit.verifier.http.VerifiedCall;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.springframework.aop.support.AopUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.bind.WebDataBinder;

/** Makes Spring bind a verified request to the values of its action, and to no others. */
public final class VerifiedBinding {
  private VerifiedBinding() {}

  public static void restrict(WebDataBinder binder, VerifiedCall call) {
    bindNoHeaders(binder);
    WholeListElements.install(binder, call);
  }

  /**
   * Returns a router function's request, whose {@code bind} is restricted too. It makes its own
   * binder, which no advice reaches.
   *
   * @param type the interface {@code ServerRequest}, of MVC or of WebFlux
   */
  @SuppressWarnings("unchecked") // It is the declared type of bind's second parameter.
  public static Object restrictBind(Class<?> type, Object request, VerifiedCall call) {
    return Proxy.newProxyInstance(
        type.getClassLoader(),
        new Class<?>[] {type},
        (self, method, arguments) -> {
          if (!method.getName().equals("bind")) {
            return AopUtils.invokeJoinpointUsingReflection(request, method, arguments);
          }
          Consumer<WebDataBinder> restriction = binder -> restrict(binder, call);
          Consumer<WebDataBinder> whole =
              arguments.length == 1
                  ? restriction
                  : ((Consumer<WebDataBinder>) arguments[1]).andThen(restriction);
          return AopUtils.invokeJoinpointUsingReflection(
              request,
              type.getMethod("bind", Class.class, Consumer.class),
              new Object[] {arguments[0], whole});
        });
  }

  /**
   * Spring fills a model's missing members from the request's headers, for which no permit vouches.
   * The method is found by name, since Spring 6 and 7 have the binder in different packages. A
   * binder with no such method binds no headers.
   */
  private static void bindNoHeaders(WebDataBinder binder) {
    Method adder =
        ReflectionUtils.findMethod(binder.getClass(), "addHeaderPredicate", Predicate.class);
    if (adder != null) {
      ReflectionUtils.invokeMethod(adder, binder, (Predicate<String>) name -> false);
    }
  }
}
