package dev.boundpermit.spring.internal.webflux;

import dev.boundpermit.spring.internal.handler.VerifiedArguments;
import dev.boundpermit.verifier.http.VerifiedCall;
import org.springframework.core.MethodParameter;
import org.springframework.web.reactive.BindingContext;
import org.springframework.web.reactive.result.method.SyncHandlerMethodArgumentResolver;
import org.springframework.web.server.ServerWebExchange;

/** Gives a controller the {@link VerifiedArguments}. */
public final class ReactiveArguments implements SyncHandlerMethodArgumentResolver {
  @Override
  public boolean supportsParameter(MethodParameter parameter) {
    return VerifiedArguments.supports(parameter);
  }

  @Override
  public Object resolveArgumentValue(
      MethodParameter parameter, BindingContext binding, ServerWebExchange exchange) {
    return VerifiedArguments.resolve(
        parameter, PermitWebFilter.callOf(exchange).map(VerifiedCall::verified));
  }
}
