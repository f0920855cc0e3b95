package dev.boundpermit.spring.internal.webflux;

import dev.boundpermit.spring.internal.handler.HandlerEntry;
import dev.boundpermit.spring.internal.handler.ModelMethods;
import dev.boundpermit.spring.internal.handler.VerifiedBinding;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.ApplicationContext;
import org.springframework.core.PriorityOrdered;
import org.springframework.web.reactive.DispatchExceptionHandler;
import org.springframework.web.reactive.HandlerAdapter;
import org.springframework.web.reactive.HandlerResult;
import org.springframework.web.reactive.function.server.RouterFunctions;
import org.springframework.web.reactive.function.server.ServerRequest;
import org.springframework.web.reactive.resource.ResourceWebHandler;
import org.springframework.web.reactive.result.method.annotation.RequestMappingHandlerAdapter;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/**
 * Stands before Spring's own handler adapters, where it is known which handler will run. It refuses
 * a request that a later filter has rerouted, and tells a verified request's {@link HandlerEntry}
 * what the dispatcher does.
 */
public final class WatchingHandlerAdapter
    implements HandlerAdapter,
        DispatchExceptionHandler,
        PriorityOrdered,
        SmartInitializingSingleton {
  private static final String ENTRY = HandlerEntry.class.getName();

  private final PermitWebFilter filter;
  private final ApplicationContext context;
  private final ModelMethods modelMethods;
  private volatile List<HandlerAdapter> adapters = List.of();

  public WatchingHandlerAdapter(PermitWebFilter filter, ApplicationContext context) {
    this.filter = filter;
    this.context = context;
    this.modelMethods = new ModelMethods(context);
  }

  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }

  @Override
  public void afterSingletonsInstantiated() {
    adapters =
        context
            .getBeanProvider(HandlerAdapter.class)
            .orderedStream()
            .filter(adapter -> !(adapter instanceof WatchingHandlerAdapter))
            .toList();
    adapters.stream()
        .filter(RequestMappingHandlerAdapter.class::isInstance)
        .forEach(WatchedControllers::install);
  }

  @Override
  public boolean supports(Object handler) {
    return adapterOf(handler).isPresent();
  }

  @Override
  public Mono<HandlerResult> handle(ServerWebExchange exchange, Object handler) {
    Optional<HandlerEntry> entry = entryOf(exchange);
    entry.ifPresent(known -> known.handlerChosen(handler, modelMethods));
    return filter
        .refusalIfRerouted(exchange)
        .doOnNext(refusal -> entry.ifPresent(HandlerEntry::handlerNotEntered))
        .map(refusal -> filter.send(refusal, exchange).then(Mono.<HandlerResult>empty()))
        .defaultIfEmpty(Mono.defer(() -> enter(exchange, handler, entry)))
        .flatMap(Function.identity());
  }

  @Override
  public Mono<HandlerResult> handleError(ServerWebExchange exchange, Throwable failure) {
    entryOf(exchange).ifPresent(HandlerEntry::dispatchFailed);
    return Mono.error(failure);
  }

  private Mono<HandlerResult> enter(
      ServerWebExchange exchange, Object handler, Optional<HandlerEntry> entry) {
    PermitWebFilter.callOf(exchange)
        .ifPresent(
            call ->
                exchange
                    .getAttributes()
                    .computeIfPresent(
                        RouterFunctions.REQUEST_ATTRIBUTE,
                        (name, request) ->
                            VerifiedBinding.restrictBind(ServerRequest.class, request, call)));
    return adapterOf(handler)
        .orElseThrow()
        .handle(exchange, handler)
        .doOnError(
            failure ->
                entry
                    .filter(unused -> handler.getClass() == ResourceWebHandler.class)
                    .ifPresent(HandlerEntry::handlerNotEntered));
  }

  private Optional<HandlerAdapter> adapterOf(Object handler) {
    return adapters.stream().filter(adapter -> adapter.supports(handler)).findFirst();
  }

  static Optional<HandlerEntry> entryOf(ServerWebExchange exchange) {
    return PermitWebFilter.callOf(exchange)
        .map(
            call ->
                (HandlerEntry)
                    exchange
                        .getAttributes()
                        .computeIfAbsent(ENTRY, name -> new HandlerEntry(call)));
  }
}
