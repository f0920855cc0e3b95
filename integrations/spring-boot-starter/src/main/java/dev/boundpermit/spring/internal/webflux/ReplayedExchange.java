package dev.boundpermit.spring.internal.webflux;

import java.time.Instant;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.http.codec.ServerCodecConfigurer;
import org.springframework.http.codec.multipart.Part;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.util.MultiValueMap;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.ServerWebExchangeDecorator;
import org.springframework.web.server.adapter.DefaultServerWebExchange;
import org.springframework.web.server.i18n.AcceptHeaderLocaleContextResolver;
import reactor.core.publisher.Mono;

/**
 * An exchange with another request and response. Spring's own {@code mutate()} would go on reading
 * forms and parts from the first request, and setting a 304 on the first response.
 */
final class ReplayedExchange extends ServerWebExchangeDecorator {
  private final ServerWebExchange fresh;

  ReplayedExchange(
      ServerWebExchange exchange,
      ServerHttpRequest request,
      ServerHttpResponse response,
      ServerCodecConfigurer codecs) {
    super(exchange);
    fresh =
        new DefaultServerWebExchange(
            request,
            response,
            unused -> Mono.defer(exchange::getSession),
            codecs,
            new AcceptHeaderLocaleContextResolver());
  }

  /** Runs the work on this exchange, and then deletes the files of any parts that it has read. */
  <T> Mono<T> use(Function<ServerWebExchange, Mono<T>> work) {
    return Mono.usingWhen(
        Mono.<ServerWebExchange>just(this), work, unused -> fresh.cleanupMultipart());
  }

  @Override
  public ServerHttpRequest getRequest() {
    return fresh.getRequest();
  }

  @Override
  public ServerHttpResponse getResponse() {
    return fresh.getResponse();
  }

  @Override
  public Mono<MultiValueMap<String, String>> getFormData() {
    return fresh.getFormData();
  }

  @Override
  public Mono<MultiValueMap<String, Part>> getMultipartData() {
    return fresh.getMultipartData();
  }

  @Override
  public boolean isNotModified() {
    return fresh.isNotModified();
  }

  @Override
  public boolean checkNotModified(Instant lastModified) {
    return fresh.checkNotModified(lastModified);
  }

  @Override
  public boolean checkNotModified(String etag) {
    return fresh.checkNotModified(etag);
  }

  @Override
  public boolean checkNotModified(@Nullable String etag, Instant lastModified) {
    return fresh.checkNotModified(etag, lastModified);
  }
}
