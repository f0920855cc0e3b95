package dev.boundpermit.spring.internal.webflux;

import dev.boundpermit.spring.internal.handler.VerifiedBinding;
import org.springframework.web.bind.WebDataBinder;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.bind.annotation.InitBinder;
import org.springframework.web.server.ServerWebExchange;

/** Applies {@link VerifiedBinding} to controllers. */
@ControllerAdvice
public final class ReactiveBinding {
  @InitBinder
  void restrict(WebDataBinder binder, ServerWebExchange exchange) {
    PermitWebFilter.callOf(exchange).ifPresent(call -> VerifiedBinding.restrict(binder, call));
  }
}
