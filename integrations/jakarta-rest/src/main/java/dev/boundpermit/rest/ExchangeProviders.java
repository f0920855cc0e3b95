package dev.boundpermit.rest;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.verifier.http.PermitGate;
import jakarta.annotation.Priority;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.container.ContainerResponseContext;
import jakarta.ws.rs.container.ContainerResponseFilter;
import jakarta.ws.rs.container.PreMatching;
import jakarta.ws.rs.container.ResourceInfo;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.ext.ReaderInterceptor;
import jakarta.ws.rs.ext.ReaderInterceptorContext;
import jakarta.ws.rs.ext.WriterInterceptor;
import jakarta.ws.rs.ext.WriterInterceptorContext;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The places at which the runtime calls a {@link RestExchange}, in the order of a request's way.
 * Each is a class of its own, because a class has one priority.
 */
final class ExchangeProviders {
  private static final String EXCHANGE = RestExchange.class.getName();

  private ExchangeProviders() {}

  /** Returns the filter that sees the request before any other can change it. */
  static ContainerRequestFilter arrival(PermitGate gate) {
    try {
      Class<?> servletRequest = Class.forName("jakarta.servlet.http.HttpServletRequest");
      // An embedded container has the API in a module of another name.
      ExchangeProviders.class.getModule().addReads(servletRequest.getModule());
      return new ServletArrival(gate);
    } catch (ClassNotFoundException noServletApi) {
      return new Arrival(gate);
    }
  }

  @PreMatching
  @Priority(Integer.MIN_VALUE)
  static final class Arrival implements ContainerRequestFilter {
    private final PermitGate gate;

    Arrival(PermitGate gate) {
      this.gate = gate;
    }

    @Override
    public void filter(ContainerRequestContext request) {
      begin(gate, request, request.getUriInfo().getRequestUri().getRawQuery());
    }
  }

  /**
   * In a servlet container, Jersey escapes such characters of a query as commas, and the signature
   * would fail.
   */
  @PreMatching
  @Priority(Integer.MIN_VALUE)
  static final class ServletArrival implements ContainerRequestFilter {
    private final PermitGate gate;
    @Context private @Nullable HttpServletRequest servlet;

    ServletArrival(PermitGate gate) {
      this.gate = gate;
    }

    @Override
    public void filter(ContainerRequestContext request) {
      String query = request.getUriInfo().getRequestUri().getRawQuery();
      begin(gate, request, servlet == null || query == null ? query : servlet.getQueryString());
    }
  }

  @PreMatching
  @Priority(Integer.MAX_VALUE)
  static final class BeforeMatching implements ContainerRequestFilter {
    @Override
    public void filter(ContainerRequestContext request) {
      exchangeOf(request).beforeMatching();
    }
  }

  @Priority(Integer.MAX_VALUE)
  static final class BeforeMethod implements ContainerRequestFilter {
    @Context private @Nullable ResourceInfo resource;

    @Override
    public void filter(ContainerRequestContext request) {
      exchangeOf(request).beforeMethod(resource == null ? null : resource.getResourceMethod());
    }
  }

  @Priority(Integer.MIN_VALUE)
  static final class EntityReader implements ReaderInterceptor {
    @Override
    public Object aroundReadFrom(ReaderInterceptorContext context) throws IOException {
      return context.getProperty(EXCHANGE) instanceof RestExchange exchange
          ? exchange.read(context)
          : context.proceed();
    }
  }

  /** Response filters run from the highest priority to the lowest. */
  @Priority(Integer.MAX_VALUE)
  static final class FirstResponseFilter implements ContainerResponseFilter {
    @Override
    public void filter(ContainerRequestContext request, ContainerResponseContext response) {
      if (request.getProperty(EXCHANGE) instanceof RestExchange exchange) {
        exchange.beforeResponseFilters(response);
      }
    }
  }

  @Priority(Integer.MIN_VALUE)
  static final class LastResponseFilter implements ContainerResponseFilter {
    @Override
    public void filter(ContainerRequestContext request, ContainerResponseContext response) {
      if (request.getProperty(EXCHANGE) instanceof RestExchange exchange) {
        exchange.responder().ifPresent(responder -> responder.afterFilters(response));
      }
    }
  }

  @Priority(Integer.MIN_VALUE)
  static final class EntityWriter implements WriterInterceptor {
    @Override
    public void aroundWriteTo(WriterInterceptorContext context) throws IOException {
      Optional<Responder> responder =
          context.getProperty(EXCHANGE) instanceof RestExchange exchange
              ? exchange.responder()
              : Optional.empty();
      if (responder.isPresent()) {
        responder.get().write(context);
      } else {
        context.proceed();
      }
    }
  }

  private static void begin(
      PermitGate gate, ContainerRequestContext request, @Nullable String query) {
    RestExchange exchange =
        new RestExchange(gate, request, new IncomingRestRequest(request, query));
    request.setProperty(EXCHANGE, exchange);
    exchange.keepBody();
  }

  private static RestExchange exchangeOf(ContainerRequestContext request) {
    return (RestExchange)
        requireNonNull(request.getProperty(EXCHANGE), "a filter has removed the permit's state");
  }
}
