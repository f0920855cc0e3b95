package dev.boundpermit.spring.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.post;

import dev.boundpermit.core.Action;
import dev.boundpermit.fixtures.OrdersApi;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.test.web.reactive.server.WebTestClient;
import org.springframework.test.web.servlet.MockMvc;
import org.springframework.test.web.servlet.ResultActions;
import org.springframework.test.web.servlet.request.RequestPostProcessor;
import org.springframework.test.web.servlet.setup.MockMvcBuilders;
import org.springframework.web.context.WebApplicationContext;
import org.springframework.web.filter.CharacterEncodingFilter;

/** Permits whose action nobody writes by hand. */
class TestPermitsTest {
  private final TestPermits permits = TestPermits.like(new OrdersApi().trust);

  @Test
  void mockMvcDerivesTheActionAndRetriesWithOnePermit() throws Exception {
    try (ConfigurableApplicationContext context =
        EchoApplication.on(new SpringApplicationBuilder(EchoApplication.class), permits.trust())
            .run()) {
      MockMvc mvc =
          MockMvcBuilders.webAppContextSetup((WebApplicationContext) context)
              .addFilters(
                  new CharacterEncodingFilter("UTF-8", true),
                  context.getBean("permitFilter", FilterRegistrationBean.class).getFilter())
              .build();
      RequestPostProcessor permit = permits.permit();
      for (int attempt = 0; attempt < 2; attempt++) {
        assertThat(bodyOf(mvc.perform(post("/orders").content("{}").with(permit))))
            .isEqualTo("2 create");
      }
      assertThat(bodyOf(mvc.perform(post("/orders").content("{\"other\":1}").with(permit))))
          .contains("action-mismatch");
      assertThat(
              bodyOf(
                  mvc.perform(
                      post("/files/raw")
                          .contentType("image/png")
                          .content("png")
                          .with(permits.permit()))))
          .isEqualTo("3 upload");
      assertThat(context.getBean(EchoApplication.class).calls).hasValue(2);
    }
  }

  @Test
  void webTestClientIsSignedWithAndWithoutAServer() {
    try (ConfigurableApplicationContext context =
        EchoApplication.on(WebFluxTest.onNetty(EchoApplication.class), permits.trust()).run()) {
      String url = "http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port");
      for (WebTestClient client :
          List.of(
              WebTestClient.bindToApplicationContext(context).build(),
              WebTestClient.bindToServer().baseUrl(url).build())) {
        WebTestClient agent = client.mutate().filter(WebTestPermits.permit(permits)).build();
        agent
            .post()
            .uri("/orders")
            .bodyValue(Map.of("item", "pen"))
            .exchange()
            .expectStatus()
            .isOk();
        agent
            .post()
            .uri("/orders")
            .bodyValue(Map.of("item", "pen"))
            .exchange()
            .expectHeader()
            .valueEquals("Idempotent-Replayed", "true");
        client
            .mutate()
            .filter(WebTestPermits.permit(permits, "read", Action.of(Map.of("id", "7"))))
            .build()
            .get()
            .uri("/orders/7")
            .exchange()
            .expectBody(String.class)
            .isEqualTo("0 read");
      }
    }
  }

  private static String bodyOf(ResultActions result) throws IOException {
    return result.andReturn().getResponse().getContentAsString();
  }
}
