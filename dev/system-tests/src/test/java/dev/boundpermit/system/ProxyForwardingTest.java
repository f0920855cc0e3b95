package dev.boundpermit.system;

import static dev.boundpermit.fixtures.RawHttpConnection.bare;
import static dev.boundpermit.system.LocalProxy.AGENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.fixtures.PermitRequest;
import dev.boundpermit.fixtures.Reply;
import dev.boundpermit.server.proxy.TrustedProxies;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the proxy tells the service about the caller, and the caller about the service. */
class ProxyForwardingTest {
  private final ScriptedService service = new ScriptedService();
  private final LocalProxy proxy = new LocalProxy();

  ProxyForwardingTest() throws IOException {}

  @AfterEach
  void stop() throws IOException {
    service.close();
    proxy.close();
  }

  @Test
  void aCallersOwnClaimsAreReplaced() throws Exception {
    proxy.trusted = List.of("10.0.0.0/8");
    int port = proxy.start(service.port());
    List<String> names =
        List.of(
            "Forwarded", "X-Forwarded-For", "X_Forwarded_For", "X-Forwarded-Prefix", "X-Real-IP");
    PermitRequest order = AGENT.order();
    for (String name : names) {
      order = order.field(name, "192.0.2.66");
    }
    order.send(port);
    bare(
        port,
        "GET /docs/a",
        names.stream().map(name -> name + ": 192.0.2.66").toArray(String[]::new));
    assertThat(service.heads)
        .hasSize(2)
        .allSatisfy(
            head ->
                assertThat(head)
                    .doesNotContain("192.0.2.66")
                    .contains(
                        "X-Forwarded-For: 127.0.0.1\r",
                        "X-Forwarded-Proto: http\r",
                        "X-Forwarded-Host: payments.example\r",
                        "X-Real-IP: 127.0.0.1\r",
                        "Forwarded: for=127.0.0.1;host=\"payments.example\";proto=http\r"));
  }

  @Test
  void aCallerCannotClaimHttpsInItsRequestLine() throws Exception {
    bare(proxy.start(service.port()), "GET https://payments.example/docs/a");
    assertThat(service.lastHead()).startsWith("GET /docs/a ").contains("X-Forwarded-Proto: http\r");
  }

  @Test
  void listedProxiesAreBelievedBackToTheFirstAddressThatIsNotListed() throws Exception {
    proxy.trusted = List.of("127.0.0.1", "10.0.0.0/8", "fd00::/8");
    int port = proxy.start(service.port());
    bare(
        port,
        "GET /docs/a",
        "X-Forwarded-For: \"open, 192.0.2.66, 198.51.100.7:4711",
        "X-Forwarded-For: 10.1.2.3",
        "Forwarded: for=192.0.2.66",
        "X_Forwarded_Port: 192.0.2.66",
        "X-Forwarded-Proto: https",
        "X-Forwarded-Host: api.example",
        "X-Forwarded-Port: 443");
    assertThat(service.lastHead())
        .doesNotContain("192.0.2.66")
        .contains(
            "X-Forwarded-For: 198.51.100.7, 10.1.2.3, 127.0.0.1\r",
            "X-Forwarded-Port: 443\r",
            "Forwarded: for=198.51.100.7;host=\"api.example\";proto=https\r");

    bare(port, "GET /docs/a", "Forwarded: for=10.0.0.9, For=\"[2001:db8::1]:80\";proto=https");
    assertThat(service.lastHead())
        .contains("for=\"[2001:db8:0:0:0:0:0:1]\";host=\"payments.example\";proto=https\r");

    bare(port, "GET /docs/a", "X-Forwarded-For: 192.0.2.66, unknown", "X-Forwarded-Host: a\";b=\"");
    assertThat(service.lastHead()).contains("for=127.0.0.1;host=\"payments.example\";proto=http\r");
  }

  @ParameterizedTest
  @ValueSource(strings = {"localhost", "", "10.0.0.1/8", "10.0.0.0/33", "10.1", "::1::"})
  void onlyAddressesCanBeListed(String entry) {
    assertThatThrownBy(() -> new TrustedProxies(List.of(entry)))
        .hasMessageStartingWith("--trusted-proxy is an IP address");
  }

  @Test
  void theServicesOwnAddressBecomesThePublicOne() throws Exception {
    proxy.upstreamPath = "/base/";
    proxy.publicOrigin = URI.create("https://api.example/pay");
    String inner = "://127.0.0.1:" + service.port();
    service.script =
        (head, line) ->
            line.write(
                """
                HTTP/1.1 302 Found\r
                Location: http~/base/next?a=b\r
                Refresh: 5; URL=https~/base\r
                Content-Location: http~/basement\r
                Content-Length: 0\r
                \r
                """
                    .replace("~", inner));
    Reply reply = bare(proxy.start(service.port()), "GET /open/a");
    assertThat(reply.fields())
        .containsEntry("location", "https://api.example/pay/next?a=b")
        .containsEntry("refresh", "5; URL=https://api.example/pay")
        .containsEntry("content-location", "http" + inner + "/basement");
    assertThat(service.lastHead())
        .startsWith("GET /base/open/a ")
        .contains("X-Forwarded-Host: api.example\r", "X-Forwarded-Proto: https\r");
  }

  @Test
  void aRepeatGetsThePublicAddressToo() throws Exception {
    service.script =
        (head, line) ->
            line.write(
                "HTTP/1.1 201 Created\r\nContent-Length: 0\r\nLocation: http://127.0.0.1:"
                    + service.port()
                    + "/v1/transfers/t-1\r\n\r\n");
    int port = proxy.start(service.port());
    PermitRequest order = AGENT.order();
    assertThat(List.of(order.send(port), order.send(port)))
        .extracting(reply -> reply.field("Location"))
        .containsOnly("http://payments.example/v1/transfers/t-1");
  }
}
