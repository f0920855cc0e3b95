package dev.boundpermit.spring.test;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.fixtures.AdapterContract;
import dev.boundpermit.fixtures.OrdersApi;
import dev.boundpermit.fixtures.PermitRequest;
import dev.boundpermit.fixtures.RawHttpConnection;
import dev.boundpermit.spring.PermitGateCustomizer;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.http.GateSettings;
import dev.boundpermit.verifier.store.Outcome;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.authority.AuthorityUtils;
import org.springframework.security.oauth2.core.DefaultOAuth2AuthenticatedPrincipal;
import org.springframework.security.oauth2.core.OAuth2AuthenticatedPrincipal;
import org.springframework.security.oauth2.server.resource.introspection.BadOpaqueTokenException;

/** What the starter must do alike on Spring MVC and on WebFlux. */
abstract class SpringContract extends AdapterContract {
  ConfigurableApplicationContext context;

  /** Returns the application, with the controllers that only its own kind has. */
  abstract SpringApplicationBuilder application();

  static SpringApplicationBuilder quiet(SpringApplicationBuilder application) {
    return application.properties(
        "server.address=127.0.0.1",
        "server.port=0",
        "server.shutdown=immediate",
        "spring.main.banner-mode=off",
        "logging.level.root=off",
        "spring.autoconfigure.exclude=org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration,org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration");
  }

  static OAuth2AuthenticatedPrincipal ownerOf(String token) {
    if (!token.equals("anns-token")) {
      throw new BadOpaqueTokenException("unknown token");
    }
    return new DefaultOAuth2AuthenticatedPrincipal(
        "ann", Map.of("sub", "ann"), AuthorityUtils.createAuthorityList("SCOPE_orders"));
  }

  @Configuration(proxyBeanMethods = false)
  static class People {
    @Bean
    PermitGateCustomizer peopleNeedNoPermit() {
      return gate ->
          gate.exempt(
              principal ->
                  principal instanceof Authentication person
                      && AuthorityUtils.authorityListToSet(person.getAuthorities())
                          .contains("SCOPE_orders"));
    }
  }

  @Override
  protected int start(PermitVerifier verifier, Consumer<GateSettings<?>> settings) {
    context =
        quiet(application())
            .sources(OrderControllers.ALL)
            .sources(People.class)
            .properties(
                "boundpermit.open=GET /actuator/health",
                "management.endpoint.health.show-details=always")
            .initializers(
                starting -> {
                  GenericApplicationContext beans = (GenericApplicationContext) starting;
                  beans.registerBean(PermitVerifier.class, () -> verifier);
                  beans.registerBean(PermitGateCustomizer.class, () -> settings::accept);
                  beans.registerBean(OrderControllers.Application.class, () -> this::handle);
                })
            .run();
    return context.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
  }

  @Override
  protected void stop() {
    context.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "valid|{}|400",
        "valid|{\"name\":[]}|400",
        "count|{}|400",
        "count?count=many|{}|400",
        "count?count=0|{}|400",
        "advised?count=many|{}|422",
        "advised-constraint?count=0|{}|422",
        "proxied?count=0|{}|400",
        "absent|{}|404",
        "get-only|{}|405",
        "text-only|{}|415"
      })
  void aFailureBeforeTheHandlerIsNothingDone(String path, String body, int status)
      throws IOException {
    assertThat(sendTwice(api.post("/cases/" + path, body), Outcome.NOTHING_DONE).status())
        .isEqualTo(status);
  }

  @ParameterizedTest
  @CsvSource({
    "throws?count=400,400",
    "throws?count=404,404",
    "throws?count=405,405",
    "answers?count=415,415",
    "throws-later,400",
    "throws-the-same,400",
    "advised-inside,422",
    "denied,403",
    "model,400",
    "proxied?count=1,400",
    "proxied-result,400",
    "function,400"
  })
  void theSameFailureWhereCodeMayHaveActedIsUnknown(String path, int status) throws IOException {
    assertThat(sendTwice(api.post("/cases/" + path, "{}"), Outcome.EFFECT_UNKNOWN).status())
        .isEqualTo(status);
  }

  @ParameterizedTest
  @ValueSource(strings = {"list", "array", "optional", "record", "bean", "bound"})
  void aListHasExactlyTheElementsOfTheAction(String path) throws IOException {
    Map<String, String> lists =
        Map.of(
            "status=a,b",
            "1 [a,b]",
            "status=a%2Cb",
            "1 [a,b]",
            "status=",
            "1 []",
            "status",
            "1 []",
            "status=+a",
            "1 [ a]",
            "status=a,b&status=c",
            "2 [a,b, c]");
    for (Map.Entry<String, String> list : lists.entrySet()) {
      assertThat(api.post("/cases/" + path + '?' + list.getKey(), "{}").send(port).body())
          .as(list.getKey())
          .isEqualTo(list.getValue());
    }
  }

  @Test
  void aFormIsBoundAndNoHeaderIs() throws IOException {
    for (String path : List.of("/forms/search", "/forms/bound")) {
      PermitRequest form =
          api.request(
              "POST", path, "application/x-www-form-urlencoded", "status=%c3%a9".getBytes(UTF_8));
      assertThat(form.field("discount", "90").send(port).body()).isEqualTo("[é] null");
    }
  }

  @Test
  void thePartsOfAnUploadAreReadAsUsual() throws IOException {
    assertThat(sendTwice(api.upload("/files/parts"), Outcome.EFFECTED).body())
        .isEqualTo("café a.bin " + OrdersApi.FILE_IN_HEX);
  }

  @Test
  void aControllerGetsWhatWasVerifiedAndCanConcludeItself() throws IOException {
    assertThat(api.post("/cases/arguments", "{}").send(port).body())
        .isEqualTo("case agent-7 arguments");
    assertThat(sendTwice(api.post("/cases/own", "{}"), Outcome.EFFECTED).body())
        .isEqualTo("{\"own\":1}");
  }

  @Test
  void peopleAndAgentsShareARoute() throws IOException {
    assertThat(
            RawHttpConnection.bare(port, "POST /cases/who", "Authorization: Bearer anns-token")
                .body())
        .isEqualTo("ann");
    assertThat(
            RawHttpConnection.bare(port, "POST /cases/who", "Authorization: Bearer guess").status())
        .isEqualTo(401);
    assertThat(
            RawHttpConnection.bare(port, "POST /cases/who", "Authorization: Other guess").status())
        .isEqualTo(403);
    assertThat(
            RawHttpConnection.bare(
                    port, "POST /cases/arguments", "Authorization: Bearer anns-token")
                .status())
        .isEqualTo(403);
    assertThat(api.post("/cases/who", "{}").send(port).body()).isEqualTo("agent-7");
  }

  @Test
  void aForwardedPrefixCannotChooseTheHandler() throws IOException {
    PermitRequest order =
        api.post("/orders/7/cancel", "{}").field("X-Forwarded-Prefix", "/orders/7");
    assertThat(
            RawHttpConnection.exchange(
                    port, order.text().replace("POST /orders/7/cancel", "POST /cancel"))
                .body())
        .contains("\"step\":8");
    assertThat(RawHttpConnection.bare(port, "GET /search", "X-Forwarded-Prefix: /orders").status())
        .isEqualTo(403);
    assertThat(api.post("/cases/who", "{}").field("X-Forwarded-Prefix", "/pay").send(port).body())
        .isEqualTo("agent-7");
  }

  @Test
  void checksAreCountedAndTheHealthIsShown() throws IOException {
    api.post("/cases/arguments", "{}").send(port);
    MeterRegistry meters = context.getBean(MeterRegistry.class);
    assertThat(meters.get("boundpermit.checks").tag("outcome", "verified").timer().count())
        .isPositive();
    assertThat(
            meters
                .get("boundpermit.conclusions")
                .tags("outcome", "effected", "type", "case")
                .counter()
                .count())
        .isPositive();
    assertThat(RawHttpConnection.bare(port, "GET /actuator/health").body())
        .contains("boundpermit", "enforce");
  }
}
