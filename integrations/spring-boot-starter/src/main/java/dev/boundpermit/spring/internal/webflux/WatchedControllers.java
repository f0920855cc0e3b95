package dev.boundpermit.spring.internal.webflux;

import static dev.boundpermit.spring.internal.webflux.WatchingHandlerAdapter.entryOf;
import static java.util.Objects.requireNonNull;

import dev.boundpermit.spring.internal.handler.HandlerEntry;
import java.util.List;
import org.springframework.aop.MethodBeforeAdvice;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.core.MethodParameter;
import org.springframework.web.reactive.BindingContext;
import org.springframework.web.reactive.HandlerAdapter;
import org.springframework.web.reactive.result.method.HandlerMethodArgumentResolver;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * Tells a request's {@link HandlerEntry} of the failures inside Spring's adapter for controllers.
 * That adapter shows nobody its resolvers, nor an exception that an {@code @ExceptionHandler}
 * takes. Should its private parts move, such a failure only stays unknown.
 */
final class WatchedControllers {
  private WatchedControllers() {}

  @SuppressWarnings("unchecked") // It is the field's declared type.
  static void install(HandlerAdapter adapter) {
    try {
      DirectFieldAccessor fields = new DirectFieldAccessor(adapter);
      Object resolvers = fields.getPropertyValue("methodResolver.requestMappingResolvers");
      ((List<HandlerMethodArgumentResolver>) requireNonNull(resolvers))
          .replaceAll(WatchedResolver::new);
      Object methods = requireNonNull(fields.getPropertyValue("methodResolver"));
      fields.setPropertyValue("methodResolver", watchingExceptions(methods));
    } catch (RuntimeException e) {
      System.getLogger("dev.boundpermit")
          .log(
              System.Logger.Level.WARNING,
              "with this version of Spring, a request whose arguments are invalid is recorded as effect-unknown",
              e);
    }
  }

  /** The adapter asks this object for the handler of each exception. */
  private static Object watchingExceptions(Object methods) {
    MethodBeforeAdvice watcher =
        (method, arguments, target) -> {
          if (arguments.length > 1
              && arguments[0] instanceof Throwable failure
              && arguments[1] instanceof ServerWebExchange exchange) {
            entryOf(exchange).ifPresent(entry -> entry.handlingFailed(failure));
          }
        };
    ProxyFactory proxy = new ProxyFactory(methods);
    proxy.setProxyTargetClass(true);
    proxy.addAdvice(watcher);
    return proxy.getProxy(methods.getClass().getClassLoader());
  }

  /**
   * A method is not called if one of its arguments cannot be resolved. An argument that is a {@code
   * Mono} is resolved at once, and fails only inside the method.
   */
  private record WatchedResolver(HandlerMethodArgumentResolver resolver)
      implements HandlerMethodArgumentResolver {
    @Override
    public boolean supportsParameter(MethodParameter parameter) {
      return resolver.supportsParameter(parameter);
    }

    @Override
    public Mono<Object> resolveArgument(
        MethodParameter parameter, BindingContext binding, ServerWebExchange exchange) {
      Mono<Object> argument;
      try {
        argument = resolver.resolveArgument(parameter, binding, exchange);
      } catch (RuntimeException e) {
        argument = Mono.error(e);
      }
      return argument.doOnError(
          failure -> entryOf(exchange).ifPresent(HandlerEntry::handlerNotEntered));
    }
  }
}
