package dev.boundpermit.spring.test;

import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.http.CheckResult;
import dev.boundpermit.verifier.http.GateListener;
import dev.boundpermit.verifier.http.IncomingRequest;
import dev.boundpermit.verifier.trust.Trust;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.server.SecurityWebFilterChain;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** An application that runs on MVC and on WebFlux, and answers with the size of the body. */
@Configuration(proxyBeanMethods = false)
@EnableAutoConfiguration
@RestController
class EchoApplication {
  final List<String> checks = new CopyOnWriteArrayList<>();
  final AtomicInteger calls = new AtomicInteger();

  static SpringApplicationBuilder on(SpringApplicationBuilder application, Trust trust) {
    return SpringContract.quiet(application)
        .properties(
            "boundpermit.store=memory",
            "spring.codec.max-in-memory-size=4MB",
            "spring.http.codecs.max-in-memory-size=4MB")
        .initializers(
            context ->
                ((GenericApplicationContext) context).registerBean(Trust.class, () -> trust));
  }

  @Bean
  GateListener checks() {
    return new GateListener() {
      @Override
      public void onCheck(IncomingRequest request, CheckResult result) {
        checks.add(result.toString());
      }
    };
  }

  @GetMapping("/orders/hangs")
  CompletableFuture<String> hangs() {
    calls.incrementAndGet();
    return new CompletableFuture<>();
  }

  @RequestMapping({"/orders/**", "/files/raw"})
  String size(@RequestBody(required = false) byte[] body, Optional<Verified> verified) {
    calls.incrementAndGet();
    return (body == null ? 0 : body.length)
        + " "
        + verified.map(Verified::actionType).orElse("unverified");
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
  static class ReactiveSecurity {
    @Bean
    SecurityWebFilterChain anyone(ServerHttpSecurity http) {
      return http.csrf(csrf -> csrf.disable()).anonymous(Customizer.withDefaults()).build();
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
  static class ServletSecurity {
    @Bean
    SecurityFilterChain anyone(HttpSecurity http) throws Exception {
      return http.csrf(csrf -> csrf.disable()).build();
    }
  }
}
