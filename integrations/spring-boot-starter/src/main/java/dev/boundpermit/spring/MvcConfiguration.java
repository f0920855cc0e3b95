package dev.boundpermit.spring;

import java.util.List;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.web.method.support.HandlerMethodArgumentResolver;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** What controllers get, and what they do not. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(WebMvcConfigurer.class)
final class MvcConfiguration {
  @Bean
  WebMvcConfigurer permitArguments(NoHeaderBinding noHeaders) {
    return new WebMvcConfigurer() {
      @Override
      public void addInterceptors(InterceptorRegistry interceptors) {
        interceptors.addInterceptor(noHeaders);
      }

      @Override
      public void addArgumentResolvers(List<HandlerMethodArgumentResolver> resolvers) {
        resolvers.add(new PermitArguments());
      }
    };
  }

  @Bean
  NoHeaderBinding permitNoHeaderBinding() {
    return new NoHeaderBinding();
  }

  @Bean
  @ConditionalOnClass(name = "org.springframework.security.access.AccessDeniedException")
  HandlerExceptionResolver permitAccessDenied() {
    return new AccessDeniedResolver();
  }
}
