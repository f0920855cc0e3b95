package dev.boundpermit.spring.test;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.verifier.store.Outcome;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.HexFormat;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.web.servlet.ServletRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.oauth2.server.resource.introspection.OpaqueTokenIntrospector;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.web.bind.MissingServletRequestParameterException;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.multipart.MultipartFile;
import org.springframework.web.server.ServerWebInputException;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.function.RouterFunction;
import org.springframework.web.servlet.function.RouterFunctions;
import org.springframework.web.servlet.function.ServerResponse;

/** The starter on Spring MVC, with every filter that Boot can put ahead of ours. */
class MvcTest extends SpringContract {
  @Configuration(proxyBeanMethods = false)
  @EnableAutoConfiguration
  @RestController
  static class App {
    @Bean
    SecurityFilterChain security(HttpSecurity http, OpaqueTokenIntrospector tokens)
        throws Exception {
      return http.csrf(csrf -> csrf.disable())
          .oauth2ResourceServer(server -> server.opaqueToken(opaque -> opaque.introspector(tokens)))
          .authorizeHttpRequests(requests -> requests.anyRequest().permitAll())
          .build();
    }

    @Bean
    OpaqueTokenIntrospector tokens() {
      return SpringContract::ownerOf;
    }

    @Bean
    RouterFunction<ServerResponse> functions() {
      return RouterFunctions.route()
          .POST(
              "/cases/function",
              request -> {
                throw new ServerWebInputException("inside");
              })
          .POST(
              "/cases/bound",
              request ->
                  ServerResponse.ok()
                      .body(
                          OrderControllers.show(
                              request.bind(OrderControllers.Search.class).status())))
          .POST(
              "/forms/bound",
              request ->
                  ServerResponse.ok()
                      .body(
                          new OrderControllers.Cases()
                              .form(request.bind(OrderControllers.Search.class))))
          .build();
    }

    @Bean
    ServletRegistrationBean<HttpServlet> otherServlet() {
      return new ServletRegistrationBean<>(
          new HttpServlet() {
            @Override
            protected void service(HttpServletRequest request, HttpServletResponse response)
                throws IOException, ServletException {
              if (request.getRequestURI().endsWith("forwards")) {
                request.getRequestDispatcher("/cases/count").forward(request, response);
              } else {
                response.sendError(404);
              }
            }
          },
          "/cases/servlet",
          "/cases/servlet-forwards");
    }

    @PostMapping("/cases/throws-the-same")
    void throwsTheSame() throws ServletException {
      throw new MissingServletRequestParameterException("count", "int");
    }

    @PostMapping("/cases/forwards")
    ModelAndView forwards(@RequestParam String status) {
      return new ModelAndView("forward:/cases/" + status);
    }

    @PostMapping("/files/parts")
    String parts(@RequestParam String note, @RequestParam MultipartFile file) throws IOException {
      return note
          + ' '
          + file.getOriginalFilename()
          + ' '
          + HexFormat.of().formatHex(file.getBytes());
    }
  }

  @Override
  SpringApplicationBuilder application() {
    return new SpringApplicationBuilder(App.class)
        .properties(
            "server.forward-headers-strategy=framework",
            "spring.mvc.hiddenmethod.filter.enabled=true");
  }

  @ParameterizedTest
  @CsvSource({
    "servlet,404",
    "servlet-forwards,400",
    "forwards?status=absent,404",
    "forwards?status=count,400"
  })
  void anotherServletAndAForwardLeaveTheEffectUnknown(String path, int status) throws IOException {
    assertThat(sendTwice(api.post("/cases/" + path, "{}"), Outcome.EFFECT_UNKNOWN).status())
        .isEqualTo(status);
  }
}
