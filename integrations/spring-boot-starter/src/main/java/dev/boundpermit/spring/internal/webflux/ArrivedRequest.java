package dev.boundpermit.spring.internal.webflux;

import dev.boundpermit.core.Request;
import dev.boundpermit.verifier.http.IncomingRequest;
import java.net.URI;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.reactive.AbstractServerHttpRequest;
import org.springframework.http.server.reactive.HttpHandler;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.util.ClassUtils;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;
import reactor.netty.http.server.HttpServerRequest;

/**
 * A request as the server received it. Spring applies {@code X-Forwarded-Prefix} before any filter
 * runs, and so does Reactor Netty. With either, the caller could choose which path was signed.
 */
public final class ArrivedRequest {
  private static final String ATTRIBUTE = ArrivedRequest.class.getName();
  private static final boolean HAS_NETTY =
      ClassUtils.isPresent(
          "reactor.netty.http.server.HttpServerRequest", ArrivedRequest.class.getClassLoader());

  private final Request head;
  private final String basePath;
  private volatile Request lastRouted;

  private ArrivedRequest(ServerHttpRequest request) {
    String context = request.getPath().contextPath().value();
    String prefix = HAS_NETTY ? Netty.forwardedPrefix(request) : "";
    basePath = context.startsWith(prefix) ? context.substring(prefix.length()) : context;
    URI url = request.getURI();
    // HTTP/2 has no Host field, and a mock request has no host at all.
    String authority =
        Objects.toString(
            request.getHeaders().getFirst("Host"),
            Objects.toString(url.getRawAuthority(), "localhost"));
    head =
        Request.builder(request.getMethod().name(), authority, targetOf(request))
            .scheme(Objects.toString(url.getScheme(), "http"))
            .headers(Fields.of(request.getHeaders()))
            .build();
    lastRouted = head;
  }

  /** Returns a handler that leaves the server's own request where the filters can find it. */
  public static HttpHandler recording(HttpHandler handler) {
    return (request, response) ->
        handler.handle(request, response).contextWrite(context -> context.put(ATTRIBUTE, request));
  }

  static Mono<ArrivedRequest> of(ServerWebExchange exchange) {
    return Mono.deferContextual(
        context -> {
          ServerHttpRequest request =
              context.<ServerHttpRequest>getOrEmpty(ATTRIBUTE).orElse(exchange.getRequest());
          return Mono.just(
              (ArrivedRequest)
                  exchange
                      .getAttributes()
                      .computeIfAbsent(ATTRIBUTE, name -> new ArrivedRequest(request)));
        });
  }

  IncomingRequest anonymous() {
    return IncomingRequest.of(head, null);
  }

  /** Returns the request with whom Spring Security, or the server, has authenticated. */
  Mono<IncomingRequest> withPrincipal(ServerWebExchange exchange) {
    return exchange
        .getPrincipal()
        .filter(SpringSecurity::isAuthenticated)
        .map(principal -> IncomingRequest.of(head, principal))
        .defaultIfEmpty(anonymous());
  }

  /**
   * Returns the head by which a handler would be chosen now, if that has changed since the last
   * call.
   */
  Optional<Request> newRoute(ServerHttpRequest current) {
    String method = current.getMethod().name();
    String target = targetOf(current);
    if (method.equals(lastRouted.method()) && target.equals(lastRouted.target())) {
      return Optional.empty();
    }
    Request routed =
        Request.builder(method, head.authority(), target)
            .headers(Fields.of(current.getHeaders()))
            .build();
    lastRouted = routed;
    return Optional.of(routed);
  }

  /** A handler is chosen by the path within the application, whatever stands before that now. */
  private String targetOf(ServerHttpRequest request) {
    String query = request.getURI().getRawQuery();
    return basePath
        + request.getPath().pathWithinApplication().value()
        + (query == null ? "" : '?' + query);
  }

  /** A class of its own, so that it is not loaded on other servers. */
  private static final class Netty {
    static String forwardedPrefix(ServerHttpRequest request) {
      if (request instanceof ServerHttpRequestDecorator decorator) {
        return forwardedPrefix(decorator.getDelegate());
      }
      return request instanceof AbstractServerHttpRequest real
              && nativeRequest(real) instanceof HttpServerRequest netty
          ? Objects.toString(netty.forwardedPrefix(), "")
          : "";
    }

    private static @Nullable Object nativeRequest(AbstractServerHttpRequest request) {
      try {
        return request.getNativeRequest();
      } catch (IllegalStateException isAMock) {
        return null;
      }
    }
  }
}
