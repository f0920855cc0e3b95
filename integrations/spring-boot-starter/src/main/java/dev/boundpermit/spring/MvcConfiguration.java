package dev.boundpermit.spring;

import dev.boundpermit.spring.internal.mvc.AccessDeniedResolver;
import dev.boundpermit.spring.internal.mvc.MvcBinding;
import dev.boundpermit.spring.internal.mvc.MvcHandlerEntry;
import dev.boundpermit.spring.internal.mvc.PermitArguments;
import java.util.List;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;
import org.springframework.web.method.support.HandlerMethodArgumentResolver;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/** What controllers get, and what they do not. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
@ConditionalOnClass(WebMvcConfigurer.class)
final class MvcConfiguration {
  @Bean
  WebMvcConfigurer permitArguments(MvcBinding binding, MvcHandlerEntry entry) {
    return new WebMvcConfigurer() {
      @Override
      public void addInterceptors(InterceptorRegistry interceptors) {
        interceptors.addInterceptor(entry).order(Ordered.HIGHEST_PRECEDENCE);
        interceptors.addInterceptor(binding);
      }

      @Override
      public void addArgumentResolvers(List<HandlerMethodArgumentResolver> resolvers) {
        resolvers.add(new PermitArguments());
      }
    };
  }

  @Bean
  MvcHandlerEntry permitHandlerEntry(ApplicationContext context) {
    return new MvcHandlerEntry(context);
  }

  @Bean
  MvcBinding permitBinding() {
    return new MvcBinding();
  }

  @Bean
  @ConditionalOnClass(name = "org.springframework.security.access.AccessDeniedException")
  HandlerExceptionResolver permitAccessDenied() {
    return new AccessDeniedResolver();
  }
}
