package dev.boundpermit.spring.test;

import dev.boundpermit.fixtures.routers.Operation;
import java.lang.reflect.Method;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.web.bind.annotation.RequestMethod;
import org.springframework.web.servlet.mvc.method.RequestMappingInfo;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;

class MvcRouterTest extends SpringRouterAgreement {
  @Configuration(proxyBeanMethods = false)
  @EnableAutoConfiguration
  static class App {
    @Bean
    SecurityFilterChain security(HttpSecurity http) throws Exception {
      return http.csrf(csrf -> csrf.disable()).build();
    }
  }

  @Override
  SpringApplicationBuilder application() {
    return new SpringApplicationBuilder(App.class);
  }

  @Override
  String methodForParts() {
    return "servletParts";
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
