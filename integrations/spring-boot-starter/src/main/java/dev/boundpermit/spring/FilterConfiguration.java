package dev.boundpermit.spring;

import dev.boundpermit.servlet.PermitFilter;
import dev.boundpermit.servlet.PermitListener;
import dev.boundpermit.verifier.PermitVerifier;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import java.util.EnumSet;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;
import org.springframework.core.env.Environment;

/**
 * The filter, behind Spring Security, and its body keeper, ahead of every filter that reads forms.
 */
@Configuration(proxyBeanMethods = false)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
final class FilterConfiguration {

  private final PermitFilter filter;
  private final int order;

  FilterConfiguration(
      PermitProperties properties,
      PermitVerifier verifier,
      Environment environment,
      BeanFactory beans,
      ObjectProvider<PermitListener> listeners,
      ObjectProvider<PermitFilterCustomizer> customizers) {
    PermitFilter.Builder builder = PermitFilter.builder(verifier).errorPath(errorPath(environment));
    SharedSettings.apply(builder, properties, beans);
    listeners.orderedStream().forEach(builder::listener);
    customizers.orderedStream().forEach(customizer -> customizer.customize(builder));
    filter = builder.build();
    order = SharedSettings.filterOrder(properties, environment);
  }

  @Bean
  FilterRegistrationBean<Filter> permitFilter() {
    return register(filter, order);
  }

  /** Boot's first filter sets the character encoding, which the keeper's request then has. */
  @Bean
  FilterRegistrationBean<Filter> permitBodyKeeper() {
    return register(filter.bodyKeeper(), Ordered.HIGHEST_PRECEDENCE + 10);
  }

  private static FilterRegistrationBean<Filter> register(Filter filter, int order) {
    FilterRegistrationBean<Filter> registration = new FilterRegistrationBean<>(filter);
    registration.setDispatcherTypes(EnumSet.allOf(DispatcherType.class));
    registration.setOrder(order);
    return registration;
  }

  /** Boot 3 and 4 name the property differently. */
  private static String errorPath(Environment environment) {
    return environment.getProperty("spring.mvc.servlet.path", "").replaceFirst("/\\*?$", "")
        + environment.resolvePlaceholders("${spring.web.error.path:${server.error.path:/error}}");
  }
}
