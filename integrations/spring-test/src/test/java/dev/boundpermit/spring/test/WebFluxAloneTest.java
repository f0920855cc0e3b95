package dev.boundpermit.spring.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.fixtures.OrdersApi;
import dev.boundpermit.verifier.Permit;
import dev.boundpermit.verifier.trust.Trust;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.test.web.reactive.server.WebTestClient;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** A WebFlux application usually has no servlet API, and often no Spring Security. */
class WebFluxAloneTest {
  private static final Pattern ABSENT =
      Pattern.compile(
          "tomcat-embed-(core|websocket)|jakarta.servlet|spring-webmvc|spring-security|spring-boot-(tomcat|servlet|webmvc|security)|jdbc-\\d|Hikari");

  /** It is loaded a second time, without those libraries. */
  @Configuration(proxyBeanMethods = false)
  @EnableAutoConfiguration
  @RestController
  public static class App implements Supplier<String> {
    @Bean
    TestPermits permits() {
      return TestPermits.like(new OrdersApi().trust);
    }

    @Bean
    Trust trust(TestPermits permits) {
      return permits.trust();
    }

    @PostMapping("/orders")
    String create(Permit permit) {
      return permit.subject();
    }

    @Override
    public String get() {
      try (ConfigurableApplicationContext context =
          new SpringApplicationBuilder(App.class)
              .properties(
                  "server.address=127.0.0.1",
                  "server.port=0",
                  "server.shutdown=immediate",
                  "spring.main.banner-mode=off",
                  "logging.level.root=off",
                  "boundpermit.store=memory")
              .run()) {
        WebTestClient client =
            WebTestClient.bindToServer()
                .baseUrl(
                    "http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port"))
                .build();
        client.post().uri("/orders").exchange().expectStatus().isForbidden();
        return client
            .mutate()
            .filter(WebTestPermits.permit(context.getBean(TestPermits.class)))
            .build()
            .post()
            .uri("/orders")
            .exchange()
            .expectBody(String.class)
            .returnResult()
            .getResponseBody();
      }
    }
  }

  @Test
  void theStarterAndTheTestHelperNeedNeither() throws Exception {
    List<URL> path = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      if (!entry.isEmpty() && !ABSENT.matcher(entry).find()) {
        path.add(Path.of(entry).toUri().toURL());
      }
    }
    ClassLoader usual = Thread.currentThread().getContextClassLoader();
    // It stays open, since Netty's threads outlive the application and load classes as they end.
    URLClassLoader loader =
        new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
    Thread.currentThread().setContextClassLoader(loader);
    try {
      assertThatThrownBy(() -> loader.loadClass("jakarta.servlet.Filter"))
          .isInstanceOf(ClassNotFoundException.class);
      assertThat(
              ((Supplier<?>) loader.loadClass(App.class.getName()).getConstructor().newInstance())
                  .get())
          .isEqualTo("test-agent");
    } finally {
      Thread.currentThread().setContextClassLoader(usual);
    }
  }
}
