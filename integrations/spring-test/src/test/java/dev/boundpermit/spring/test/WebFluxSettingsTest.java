package dev.boundpermit.spring.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.fixtures.OrdersApi;
import dev.boundpermit.fixtures.PermitRequest;
import dev.boundpermit.fixtures.RawHttpConnection;
import dev.boundpermit.spring.PermitFilterCustomizer;
import dev.boundpermit.spring.PermitGateCustomizer;
import java.io.IOException;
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

  /** It runs on Tomcat, which Boot prefers if it is there. */
  @Test
  void aBasePathIsSignedAndAnAnonymousCallerIsNeverExempt() throws IOException {
    SpringApplicationBuilder application =
        EchoApplication.on(
                new SpringApplicationBuilder(EchoApplication.class)
                    .web(WebApplicationType.REACTIVE),
                api.trust)
            .properties("spring.webflux.base-path=/orders")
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
