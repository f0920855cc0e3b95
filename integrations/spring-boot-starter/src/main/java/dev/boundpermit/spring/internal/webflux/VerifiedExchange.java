package dev.boundpermit.spring.internal.webflux;

import dev.boundpermit.verifier.http.GateResponse;
import dev.boundpermit.verifier.http.VerifiedCall;
import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.http.codec.ServerCodecConfigurer;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.ErrorResponse;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebExceptionHandler;
import org.springframework.web.server.WebFilterChain;
import org.springframework.web.server.handler.ExceptionHandlingWebHandler;
import reactor.core.publisher.Mono;

/** A verified request's way through the application to its one conclusion. */
final class VerifiedExchange {
  private final VerifiedCall call;
  private final BlockingWork blocking;
  private final List<WebExceptionHandler> errorPages;
  private final HeldResponse held;
  private final ServerHttpResponse real;
  private final ReplayedExchange exchange;

  VerifiedExchange(
      VerifiedCall call,
      ServerWebExchange outer,
      BlockingWork blocking,
      ServerCodecConfigurer codecs,
      List<WebExceptionHandler> errorPages) {
    this.call = call;
    this.blocking = blocking;
    this.errorPages = errorPages;
    real = outer.getResponse();
    held = new HeldResponse(real, call, blocking);
    exchange =
        new ReplayedExchange(
            outer, new VerifiedRequest(outer.getRequest(), call.request()), held, codecs);
  }

  /**
   * Runs the application, and gives the response to send.
   *
   * @param giveUp signals when the application is to be cancelled
   */
  Mono<GateResponse> run(WebFilterChain chain, Mono<?> giveUp) {
    return exchange
        .use(verified -> Mono.defer(() -> chain.filter(verified)).onErrorResume(this::renderError))
        .then(Mono.defer(held::setComplete))
        .thenReturn(held)
        .takeUntilOther(giveUp)
        .flatMap(finished -> blocking.call(finished::conclude))
        .onErrorResume(failure -> blocking.call(() -> call.fail(failure)))
        .switchIfEmpty(blocking.call(() -> call.abandon(504)))
        .doOnNext(this::copyCookies);
  }

  /**
   * Spring's exception handlers, and Spring Security's, lie outside the filter. The page is
   * rendered here so that a repeat gets the same one.
   */
  private Mono<Void> renderError(Throwable failure) {
    if (held.isCommitted()) {
      return Mono.error(failure);
    }
    exchange.getAttributes().put(ExceptionHandlingWebHandler.HANDLED_WEB_EXCEPTION, failure);
    Mono<Void> page =
        Mono.error(
            SpringSecurity.isDenial(failure)
                ? new ResponseStatusException(HttpStatus.FORBIDDEN)
                : failure);
    for (WebExceptionHandler handler : errorPages) {
      page = page.onErrorResume(unhandled -> handler.handle(exchange, unhandled));
    }
    return page.doOnSuccess(
        unused -> {
          // Spring Boot's page takes every exception, also one whose status nobody chose.
          if (held.getStatusCode() == null
              || (held.status() == 500 && !(failure instanceof ErrorResponse))) {
            call.threw(failure);
          }
        });
  }

  private void copyCookies(GateResponse response) {
    if (response.isFromApplication() && !real.isCommitted()) {
      held.getCookies().values().forEach(cookies -> cookies.forEach(real::addCookie));
    }
  }
}
