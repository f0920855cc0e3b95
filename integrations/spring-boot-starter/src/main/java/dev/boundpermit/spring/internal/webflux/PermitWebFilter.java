package dev.boundpermit.spring.internal.webflux;

import dev.boundpermit.verifier.http.Admission;
import dev.boundpermit.verifier.http.GateResponse;
import dev.boundpermit.verifier.http.IncomingBody;
import dev.boundpermit.verifier.http.IncomingRequest;
import dev.boundpermit.verifier.http.PermitGate;
import dev.boundpermit.verifier.http.VerifiedCall;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.core.Ordered;
import org.springframework.http.codec.ServerCodecConfigurer;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebExceptionHandler;
import org.springframework.web.server.WebFilter;
import org.springframework.web.server.WebFilterChain;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/**
 * Takes each request to the gate, and does what the gate says. It blocks no thread of the server.
 */
public final class PermitWebFilter implements WebFilter, Ordered {
  private static final String CALL = VerifiedCall.class.getName();
  private static final String KEPT_BODY = IncomingBody.class.getName();

  private final PermitGate gate;
  private final ServerCodecConfigurer codecs;
  private final SingletonSupplier<List<WebExceptionHandler>> errorPages;
  private final Duration hangUpTimeout;
  private final int order;
  private final BlockingWork blocking = new BlockingWork();
  private final BodyReader bodies;

  public PermitWebFilter(
      PermitGate gate,
      ServerCodecConfigurer codecs,
      ObjectProvider<WebExceptionHandler> errorPages,
      Duration hangUpTimeout,
      int order) {
    this.gate = gate;
    this.codecs = codecs;
    this.errorPages = SingletonSupplier.of(() -> errorPages.orderedStream().toList());
    this.hangUpTimeout = hangUpTimeout;
    this.order = order;
    this.bodies = new BodyReader(gate, blocking, codecs);
  }

  public static Optional<VerifiedCall> callOf(ServerWebExchange exchange) {
    return Optional.ofNullable(exchange.getAttribute(CALL));
  }

  /** Returns the filter that keeps the body's bytes for this one, ahead of any that reads forms. */
  public WebFilter bodyKeeper() {
    return new BodyKeeper();
  }

  @Override
  public int getOrder() {
    return order;
  }

  @Override
  public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
    return refusalIfRerouted(exchange)
        .map(refusal -> send(refusal, exchange))
        .defaultIfEmpty(
            ArrivedRequest.of(exchange).flatMap(arrived -> admit(arrived, exchange, chain)))
        .flatMap(Function.identity());
  }

  /** Gives a refusal if a filter has changed which handler would run, since this was last asked. */
  Mono<GateResponse> refusalIfRerouted(ServerWebExchange exchange) {
    return ArrivedRequest.of(exchange)
        .flatMap(
            arrived ->
                Mono.justOrEmpty(arrived.newRoute(exchange.getRequest()))
                    .zipWhen(routed -> arrived.withPrincipal(exchange)))
        .flatMap(both -> blocking.call(() -> gate.refuseIfRerouted(both.getT2(), both.getT1())))
        .flatMap(Mono::justOrEmpty);
  }

  Mono<Void> send(GateResponse response, ServerWebExchange exchange) {
    return Mono.defer(
        () -> {
          ServerHttpResponse to = exchange.getResponse();
          to.setRawStatusCode(response.status());
          if (response.isFromApplication()) {
            to.getHeaders().clear();
          }
          Fields.set(response.headers(), to.getHeaders());
          if (response.status() != 204 && response.status() != 304) {
            to.getHeaders().setContentLength(response.bodyLength());
          }
          return response.bodyLength() == 0
              ? to.setComplete()
              : to.writeWith(blocking.bodyOf(response));
        });
  }

  private Mono<Void> admit(
      ArrivedRequest arrived, ServerWebExchange exchange, WebFilterChain chain) {
    if (!gate.needsPermit(arrived.anonymous())) {
      return chain.filter(exchange);
    }
    return arrived
        .withPrincipal(exchange)
        .flatMap(
            request -> {
              IncomingBody kept = exchange.getAttribute(KEPT_BODY);
              if (kept != null) {
                return check(request, kept, exchange, chain);
              }
              return blocking
                  .call(() -> gate.admitsAsExempt(request))
                  .flatMap(
                      isExempt ->
                          isExempt
                              ? chain.filter(exchange)
                              : bodies.read(
                                  request,
                                  exchange,
                                  (body, replayed) -> check(request, body, replayed, chain)));
            });
  }

  /**
   * WebFlux cancels a request whose caller hangs up. From the check on, that would lose a used
   * permit or stop a payment half way. So the work has a subscription of its own, and is only told
   * of it.
   */
  private Mono<Void> check(
      IncomingRequest request,
      IncomingBody body,
      ServerWebExchange exchange,
      WebFilterChain chain) {
    return Mono.create(
        caller -> {
          Sinks.Empty<Void> hangUp = Sinks.empty();
          caller.onCancel(() -> hangUp.emitEmpty(Sinks.EmitFailureHandler.FAIL_FAST));
          Mono.usingWhen(
                  blocking.call(() -> gate.decide(request, body)),
                  admission -> follow(admission, exchange, chain, hangUp.asMono()),
                  admission -> blocking.run(admission::close))
              .contextWrite(caller.contextView())
              .subscribe(null, caller::error, caller::success);
        });
  }

  private Mono<Void> follow(
      Admission admission, ServerWebExchange exchange, WebFilterChain chain, Mono<Void> hangUp) {
    if (admission instanceof VerifiedCall call) {
      exchange.getAttributes().put(CALL, call);
      return new VerifiedExchange(call, exchange, blocking, codecs, errorPages.obtain())
          .run(chain, hangUp.then(Mono.delay(hangUpTimeout)))
          .flatMap(response -> send(response, exchange).takeUntilOther(hangUp));
    } else if (admission instanceof Admission.Answered answered) {
      if (answered.isEarly()) {
        exchange.getResponse().getHeaders().set("Connection", "close");
      }
      return send(answered.response(), exchange).takeUntilOther(hangUp);
    }
    return chain.filter(exchange).takeUntilOther(hangUp);
  }

  private final class BodyKeeper implements WebFilter, Ordered {
    @Override
    public int getOrder() {
      return HIGHEST_PRECEDENCE;
    }

    @Override
    public Mono<Void> filter(ServerWebExchange exchange, WebFilterChain chain) {
      return ArrivedRequest.of(exchange)
          .map(ArrivedRequest::anonymous)
          .flatMap(
              request ->
                  request.hasPermit() && gate.needsPermit(request)
                      ? bodies.read(
                          request,
                          exchange,
                          (body, replayed) -> keep(request, body, replayed, chain))
                      : chain.filter(exchange));
    }

    private Mono<Void> keep(
        IncomingRequest request,
        IncomingBody body,
        ServerWebExchange exchange,
        WebFilterChain chain) {
      if (body.isCutShort() && !gate.isReportOnly()) {
        return check(request, body, exchange, chain);
      }
      exchange.getAttributes().put(KEPT_BODY, body);
      return chain.filter(exchange);
    }
  }
}
