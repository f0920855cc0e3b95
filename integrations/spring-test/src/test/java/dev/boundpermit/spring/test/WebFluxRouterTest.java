package dev.boundpermit.spring.test;

import dev.boundpermit.fixtures.routers.Operation;
import java.lang.reflect.Method;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.security.web.server.SecurityWebFilterChain;
import org.springframework.web.bind.annotation.RequestMethod;
import org.springframework.web.reactive.result.method.RequestMappingInfo;
import org.springframework.web.reactive.result.method.annotation.RequestMappingHandlerMapping;

class WebFluxRouterTest extends SpringRouterAgreement {
  @Configuration(proxyBeanMethods = false)
  @EnableAutoConfiguration
  static class App {
    @Bean
    SecurityWebFilterChain security(ServerHttpSecurity http) {
      return http.csrf(csrf -> csrf.disable()).build();
    }
  }

  @Override
  SpringApplicationBuilder application() {
    return WebFluxTest.onNetty(App.class);
  }

  @Override
  String methodForParts() {
    return "reactiveParts";
  }

  @Override
  void map(
      ConfigurableApplicationContext context,
      Operation operation,
      EchoHandler handler,
      Method method) {
    context
        .getBean("requestMappingHandlerMapping", RequestMappingHandlerMapping.class)
        .registerMapping(
            RequestMappingInfo.paths(operation.path())
                .methods(RequestMethod.valueOf(operation.method()))
                .build(),
            handler,
            method);
  }
}
