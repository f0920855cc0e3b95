package dev.boundpermit.spring.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.fixtures.OrdersApi;
import dev.boundpermit.fixtures.PermitRequest;
import dev.boundpermit.fixtures.Polling;
import dev.boundpermit.fixtures.RawHttpConnection;
import dev.boundpermit.issuer.Confirmation;
import dev.boundpermit.spring.PermitFilterCustomizer;
import dev.boundpermit.spring.PermitGateCustomizer;
import dev.boundpermit.spring.PermitVerifierCustomizer;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;

/** WebFlux applications with other settings than the contract's. */
class WebFluxSettingsTest {
  private final OrdersApi api = new OrdersApi();

  @Test
  void aReportTurnsNobodyAwayAndLosesNoByte() throws IOException {
    try (ConfigurableApplicationContext context =
        EchoApplication.on(WebFluxTest.onNetty(EchoApplication.class), api.trust)
            .properties("boundpermit.report-only=true")
            .run()) {
      int port = context.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
      PermitRequest order = api.post("/orders", "{\"item\":\"pen\"}");
      String large =
          order.head("Transfer-Encoding: chunked")
              + "200000\r\n"
              + " ".repeat(0x200000)
              + "\r\n0\r\n\r\n";

      assertThat(order.send(port).body()).isEqualTo("14 unverified");
      assertThat(RawHttpConnection.exchange(port, order.chunked()).body())
          .isEqualTo("14 unverified");
      assertThat(RawHttpConnection.exchange(port, large).body())
          .isEqualTo(0x200000 + " unverified");
      assertThat(RawHttpConnection.bare(port, "POST /orders").body()).isEqualTo("0 unverified");
      assertThat(context.getBean(EchoApplication.class).checks)
          .map(check -> check.split(" ", 2)[0])
          .containsExactly("would-pass", "would-pass", "unchecked", "refused");
    }
  }

  @Test
  void aSlowBodyAndAHandlerThatOutlastsItsCallerAreGivenUp() throws IOException {
    try (ConfigurableApplicationContext context =
        EchoApplication.on(WebFluxTest.onNetty(EchoApplication.class), api.trust)
            .properties("boundpermit.body-timeout=2s", "boundpermit.hang-up-timeout=0s")
            .initializers(
                starting ->
                    ((GenericApplicationContext) starting)
                        .registerBean(
                            PermitVerifierCustomizer.class,
                            () -> verifier -> verifier.confirmationKey(api.agent.recipientKey)))
            .run()) {
      int port = context.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
      assertThat(
              RawHttpConnection.exchange(
                      port, api.post("/orders", "{}").head("Content-Length: 2") + '{')
                  .status())
          .isEqualTo(408);

      PermitRequest order = api.request("GET", "/orders/hangs", "application/json", new byte[0]);
      AtomicInteger calls = context.getBean(EchoApplication.class).calls;
      try (RawHttpConnection caller = new RawHttpConnection(port)) {
        caller.write(order.text());
        Polling.until("the handler runs", () -> calls.get() == 1);
      }
      Polling.until("a result is stored", () -> order.send(port).status() == 504);
      assertThat(order.confirmed(order.send(port)).outcome())
          .isEqualTo(Confirmation.Outcome.EFFECT_UNKNOWN);
      assertThat(calls).hasValue(1);
    }
  }

  /** It runs on Tomcat, which Boot prefers if it is there. */
  @Test
  void aBasePathIsSignedAndAnAnonymousCallerIsNeverExempt() throws IOException {
    SpringApplicationBuilder application =
        EchoApplication.on(
                new SpringApplicationBuilder(EchoApplication.class)
                    .web(WebApplicationType.REACTIVE),
                api.trust)
            .properties(
                "spring.webflux.base-path=/orders",
                "management.server.address=127.0.0.1",
                "management.server.port=0",
                // In Boot 4, Tomcat and Netty each define the factory of the management port.
                "spring.main.allow-bean-definition-overriding=true",
                "boundpermit.open=GET /actuator/health")
            .initializers(
                context ->
                    ((GenericApplicationContext) context)
                        .registerBean(
                            PermitGateCustomizer.class, () -> gate -> gate.exempt(anyone -> true)));
    try (ConfigurableApplicationContext context = application.run()) {
      int port = context.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
      PermitRequest order = api.post("/orders/orders/cancel", "{}");
      assertThat(order.send(port).body()).isEqualTo("2 cancel");
      assertThat(RawHttpConnection.bare(port, "POST /orders/orders/cancel").body())
          .contains("\"step\":1");
      int management =
          context.getEnvironment().getRequiredProperty("local.management.port", Integer.class);
      assertThat(RawHttpConnection.bare(management, "GET /actuator/health").body()).contains("UP");
      assertThat(RawHttpConnection.bare(management, "GET /actuator").status()).isEqualTo(403);
    }
  }

  @Test
  void aCustomizerOfTheServletFilterIsNotIgnored() {
    SpringApplicationBuilder application =
        EchoApplication.on(WebFluxTest.onNetty(EchoApplication.class), api.trust)
            .initializers(
                context ->
                    ((GenericApplicationContext) context)
                        .registerBean("mine", PermitFilterCustomizer.class, () -> filter -> {}));
    assertThatThrownBy(() -> application.run().close())
        .hasStackTraceContaining("would ignore them: mine");
  }
}
