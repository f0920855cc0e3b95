package dev.boundpermit.spring;

import dev.boundpermit.servlet.PermitListener;
import dev.boundpermit.spring.internal.webflux.ArrivedRequest;
import dev.boundpermit.spring.internal.webflux.PermitWebFilter;
import dev.boundpermit.spring.internal.webflux.ReactiveArguments;
import dev.boundpermit.spring.internal.webflux.ReactiveBinding;
import dev.boundpermit.spring.internal.webflux.WatchingHandlerAdapter;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.http.PermitGate;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.codec.ServerCodecConfigurer;
import org.springframework.http.server.reactive.HttpHandlerDecoratorFactory;
import org.springframework.web.reactive.config.WebFluxConfigurer;
import org.springframework.web.reactive.result.method.annotation.ArgumentResolverConfigurer;
import org.springframework.web.server.WebExceptionHandler;
import org.springframework.web.server.WebFilter;

/** The WebFlux filter, behind Spring Security, and what controllers get. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
final class WebFluxConfiguration {
  @Bean
  PermitWebFilter permitFilter(
      PermitProperties properties,
      PermitVerifier verifier,
      ApplicationContext context,
      ServerCodecConfigurer codecs) {
    refuseServletBeans(context);
    if (properties.hangUpTimeout().isNegative()) {
      throw new IllegalStateException("boundpermit.hang-up-timeout must not be negative");
    }
    PermitGate.Builder gate = PermitGate.builder(verifier);
    SharedSettings.apply(gate, properties, context);
    return new PermitWebFilter(
        gate.build(),
        codecs,
        context.getBeanProvider(WebExceptionHandler.class),
        properties.hangUpTimeout(),
        SharedSettings.filterOrder(properties, context.getEnvironment()));
  }

  @Bean
  WebFilter permitBodyKeeper(PermitWebFilter filter) {
    return filter.bodyKeeper();
  }

  @Bean
  HttpHandlerDecoratorFactory permitArrivals() {
    return ArrivedRequest::recording;
  }

  @Bean
  WatchingHandlerAdapter permitHandlerEntry(PermitWebFilter filter, ApplicationContext context) {
    return new WatchingHandlerAdapter(filter, context);
  }

  @Bean
  ReactiveBinding permitBinding() {
    return new ReactiveBinding();
  }

  @Bean
  WebFluxConfigurer permitArguments() {
    return new WebFluxConfigurer() {
      @Override
      public void configureArgumentResolvers(ArgumentResolverConfigurer resolvers) {
        resolvers.addCustomResolver(new ReactiveArguments());
      }
    };
  }

  private static void refuseServletBeans(ApplicationContext context) {
    List<String> ignored =
        Stream.of(PermitFilterCustomizer.class, PermitListener.class)
            .flatMap(type -> Stream.of(context.getBeanNamesForType(type)))
            .toList();
    if (!ignored.isEmpty()) {
      throw new IllegalStateException(
          "These beans are for the servlet filter, and a WebFlux application would ignore them: "
              + String.join(", ", ignored)
              + ". Use a PermitGateCustomizer or a GateListener.");
    }
  }
}
