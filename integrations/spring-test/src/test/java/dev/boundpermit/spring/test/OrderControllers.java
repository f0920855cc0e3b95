package dev.boundpermit.spring.test;

import dev.boundpermit.core.Action;
import dev.boundpermit.core.Response;
import dev.boundpermit.verifier.Permit;
import dev.boundpermit.verifier.Verified;
import jakarta.validation.ConstraintViolationException;
import jakarta.validation.Valid;
import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.NotBlank;
import java.security.Principal;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.propertyeditors.LocaleEditor;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.ProblemDetail;
import org.springframework.http.RequestEntity;
import org.springframework.http.ResponseEntity;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.validation.annotation.Validated;
import org.springframework.web.bind.WebDataBinder;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.InitBinder;
import org.springframework.web.bind.annotation.ModelAttribute;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.method.annotation.HandlerMethodValidationException;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.server.ServerWebInputException;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The controllers that run alike on Spring MVC and on WebFlux. */
final class OrderControllers {
  static final Class<?>[] ALL = {
    Orders.class,
    Cases.class,
    WithModelMethod.class,
    WithAdvice.class,
    Advice.class,
    ValidatedByProxy.class,
    Transactions.class
  };

  interface Application {
    Response handle(String path, String contentType, byte[] body);
  }

  public record Item(@NotBlank String name) {}

  public record Search(List<String> status, String discount) {}

  public static final class SearchBean {
    private String[] status;

    public String[] getStatus() {
      return status;
    }

    public void setStatus(String[] status) {
      this.status = status;
    }
  }

  private OrderControllers() {}

  static String show(Collection<?> elements) {
    return elements.size() + " " + elements;
  }

  @RestController
  static class Orders {
    private final Application application;

    Orders(Application application) {
      this.application = application;
    }

    @RequestMapping({"/orders/**", "/files/raw"})
    Mono<ResponseEntity<byte[]>> any(RequestEntity<byte[]> request) {
      return Mono.fromCallable(
              () -> {
                Response answer =
                    application.handle(
                        request.getUrl().getRawPath(),
                        request.getHeaders().getFirst("Content-Type"),
                        request.hasBody() ? request.getBody() : new byte[0]);
                ResponseEntity.BodyBuilder response = ResponseEntity.status(answer.status());
                answer.headers().forEach((name, lines) -> response.header(name, lines.get(0)));
                return response.body(answer.bodyLength() == 0 ? null : answer.body());
              })
          .subscribeOn(Schedulers.boundedElastic());
    }
  }

  @RestController
  static class Cases {
    /** It makes the binder's converters before the starter's advice may have run. */
    @InitBinder
    void trim(WebDataBinder binder) {
      binder.registerCustomEditor(Locale.class, new LocaleEditor());
    }

    @PostMapping("/cases/valid")
    void valid(@Valid @RequestBody Item item) {}

    @PostMapping("/cases/count")
    void count(@RequestParam @Min(1) int count) {}

    @GetMapping("/cases/get-only")
    void getOnly() {}

    @PostMapping(path = "/cases/text-only", consumes = "text/plain")
    void textOnly() {}

    @PostMapping("/cases/throws")
    void throwsStatus(@RequestParam int count) {
      throw new ResponseStatusException(HttpStatusCode.valueOf(count));
    }

    @PostMapping("/cases/answers")
    ResponseEntity<String> answers(@RequestParam int count) {
      return ResponseEntity.status(count).body("no");
    }

    @PostMapping("/cases/throws-later")
    Mono<String> throwsLater() {
      return Mono.error(new ServerWebInputException("late"));
    }

    @PostMapping("/cases/denied")
    void denied() {
      throw new AccessDeniedException("no");
    }

    @PostMapping("/cases/own")
    Mono<Void> concludesItself(Verified verified) {
      return Mono.fromRunnable(() -> verified.effected("own", Response.json(201, "{\"own\":1}")))
          .subscribeOn(Schedulers.boundedElastic())
          .then();
    }

    @PostMapping("/cases/arguments")
    String arguments(Verified verified, Permit permit, Action action) {
      return verified.actionType() + ' ' + permit.subject() + ' ' + action.string("case");
    }

    @PostMapping("/cases/who")
    String who(Optional<Permit> permit, Principal person) {
      return permit.map(Permit::subject).orElseGet(() -> person.getName());
    }

    @PostMapping("/cases/list")
    String list(@RequestParam(defaultValue = "open") List<String> status) {
      return show(status);
    }

    @PostMapping("/cases/array")
    String array(String[] status) {
      return show(List.of(status));
    }

    @PostMapping("/cases/optional")
    String optional(@RequestParam Optional<Set<String>> status) {
      return show(status.orElseThrow());
    }

    @PostMapping("/cases/record")
    String record(@ModelAttribute Search search) {
      return show(search.status());
    }

    @PostMapping("/cases/bean")
    String bean(@ModelAttribute SearchBean search) {
      return show(List.of(search.getStatus()));
    }

    @PostMapping("/forms/search")
    String form(@ModelAttribute Search search) {
      return search.status() + " " + search.discount();
    }
  }

  @RestController
  static class WithModelMethod {
    @ModelAttribute
    void act() {}

    @PostMapping("/cases/model")
    void valid(@Valid @RequestBody Item item) {}
  }

  @RestController
  static class WithAdvice {
    @PostMapping("/cases/advised")
    void count(@RequestParam int count) {}

    @PostMapping("/cases/advised-constraint")
    @Transactional
    public void constrained(@RequestParam @Min(1) int count) {}

    @PostMapping("/cases/advised-inside")
    void inside() {
      throw new NumberFormatException();
    }
  }

  @RestControllerAdvice(assignableTypes = WithAdvice.class)
  static class Advice {
    @ExceptionHandler(NumberFormatException.class)
    ResponseEntity<String> invalid() {
      return ResponseEntity.status(422).body("advised");
    }

    @ExceptionHandler(HandlerMethodValidationException.class)
    ProblemDetail violated() {
      return ProblemDetail.forStatus(422);
    }
  }

  /** An interface as generators write it from an OpenAPI file. */
  @Validated
  interface GeneratedApi {
    @PostMapping("/cases/proxied")
    void count(@RequestParam @Min(1) int count);
  }

  @RestController
  static class ValidatedByProxy implements GeneratedApi {
    private final ObjectProvider<GeneratedApi> proxy;

    ValidatedByProxy(ObjectProvider<GeneratedApi> proxy) {
      this.proxy = proxy;
    }

    /** Once it is entered, it causes the very same failure of the very same method. */
    @Override
    @Transactional
    public void count(int count) {
      proxy.getObject().count(0);
    }

    @PostMapping("/cases/proxied-result")
    public @Min(1) int result() {
      return 0;
    }

    @ExceptionHandler(ConstraintViolationException.class)
    public ResponseEntity<String> invalid() {
      return ResponseEntity.badRequest().body("invalid");
    }
  }

  @Configuration(proxyBeanMethods = false)
  static class Transactions {
    @Bean
    PlatformTransactionManager transactionManager() {
      return new DataSourceTransactionManager(new DriverManagerDataSource("jdbc:sqlite::memory:"));
    }
  }
}
