package dev.boundpermit.spring.test;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.Action;
import dev.boundpermit.servlet.PermitFilter;
import dev.boundpermit.spring.PermitFilterCustomizer;
import dev.boundpermit.verifier.Permit;
import dev.boundpermit.verifier.Verified;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.ResponseEntity;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configurers.AbstractHttpConfigurer;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.authority.AuthorityUtils;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.web.bind.annotation.ModelAttribute;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerResponse;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;

/** A Spring Boot application. The field Way picks what its transfer handler does. */
@Configuration(proxyBeanMethods = false)
@EnableAutoConfiguration
@RestController
public class Shop {
  public record Transfer(String payee, String amount_eur, String priority) {}

  final AtomicInteger calls = new AtomicInteger();

  @Bean
  SecurityFilterChain security(HttpSecurity http) throws Exception {
    return http.csrf(AbstractHttpConfigurer::disable)
        .httpBasic(Customizer.withDefaults())
        .authorizeHttpRequests(
            requests ->
                requests
                    .requestMatchers("/v1/accounts/**")
                    .authenticated()
                    .anyRequest()
                    .permitAll())
        .build();
  }

  @Bean
  PermitFilterCustomizer staffNeedNoPermit() {
    return filter ->
        filter.exempt(
            principal ->
                principal instanceof Authentication user
                    && AuthorityUtils.authorityListToSet(user.getAuthorities())
                        .contains("ROLE_STAFF"));
  }

  @PostMapping({"/v1/transfers", "/v1/accounts/{account}/transfers"})
  ResponseEntity<Transfer> pay(@RequestBody Transfer transfer, Optional<Permit> permit) {
    return ResponseEntity.status(201)
        .header(PermitFilter.ACTION_ID, "t-" + calls.incrementAndGet())
        .header("Subject", permit.map(Permit::subject).orElse("nobody"))
        .body(transfer);
  }

  @Bean
  RouterFunction<ServerResponse> routed() {
    return RouterFunctions.route()
        .POST(
            "/v1/forms",
            request -> request.headers().firstHeader("Way") != null,
            request -> ServerResponse.ok().body("routed " + form(request.bind(Transfer.class))))
        .build();
  }

  @RequestMapping({"/v1/forms", "/v1/open/forms"})
  String form(@ModelAttribute Transfer transfer) {
    calls.incrementAndGet();
    return transfer.amount_eur() + ' ' + transfer.priority();
  }

  @PostMapping(path = "/v1/transfers", headers = "Way=callable")
  Callable<String> later(Action action) {
    return () -> action.string("amount_eur") + " as " + calls.incrementAndGet();
  }

  @PostMapping(path = "/v1/transfers", headers = "Way=stream")
  StreamingResponseBody stream() {
    return out -> out.write(("streamed " + calls.incrementAndGet()).getBytes(UTF_8));
  }

  @PostMapping(path = "/v1/transfers", headers = "Way=timeout")
  DeferredResult<String> never() {
    calls.incrementAndGet();
    return new DeferredResult<>(100L);
  }

  @PostMapping(path = "/v1/transfers", headers = "Way=throw")
  void fail() {
    throw new IllegalStateException("secret " + calls.incrementAndGet());
  }

  @PostMapping(path = "/v1/transfers", headers = "Way=deny")
  void deny() {
    throw new AccessDeniedException("secret " + calls.incrementAndGet());
  }

  @PostMapping(path = "/v1/transfers", headers = "Way=decline")
  void decline() {
    throw new ResponseStatusException(
        HttpStatusCode.valueOf(422), "call " + calls.incrementAndGet());
  }

  @PostMapping(path = "/v1/transfers", headers = "Way=forward")
  ModelAndView forward() {
    return new ModelAndView("forward:/v1/receipt");
  }

  @PostMapping("/v1/receipt")
  String receipt(Verified verified) {
    return verified.actionType() + " receipt " + calls.incrementAndGet();
  }
}
