package dev.boundpermit.system;

import static dev.boundpermit.fixtures.RawHttpConnection.bare;
import static dev.boundpermit.system.LocalProxy.AGENT;
import static dev.boundpermit.system.ScriptedService.OK;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.fixtures.PermitRequest;
import dev.boundpermit.fixtures.RawHttpConnection;
import dev.boundpermit.fixtures.Reply;
import dev.boundpermit.issuer.Confirmation;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Ordinary requests through the proxy, to a service that behaves as real ones do. */
class ProxyRequestsTest {
  private static final String[] PREFLIGHT = {
    "Origin: https://app.example", "Access-Control-Request-Method: GET"
  };

  private final ScriptedService service = new ScriptedService();
  private final LocalProxy proxy = new LocalProxy();

  ProxyRequestsTest() throws IOException {}

  @AfterEach
  void stop() throws IOException {
    service.close();
    proxy.close();
  }

  @Test
  void anOpenTargetArrivesUnchanged() throws Exception {
    int port = proxy.start(service.port());
    for (String target :
        List.of(
            "/docs/a%2Fb",
            "/docs/a%2fb%5C%25",
            "/docs/a?q=100%",
            "/docs/a?",
            "/docs//a;b=1/",
            "/docs/a|b[0]?x={\"y\":^}&z=%FF",
            new String("/docs/é€?é€".getBytes(UTF_8), ISO_8859_1))) {
      assertThat(bare(port, "GET " + target).body()).as(target).isEqualTo("ok");
      assertThat(service.lastHead()).startsWith("GET " + target + " HTTP/1.1\r\n");
    }
  }

  @Test
  void whatIsRefusedNeverArrivesAndGetsJson() throws Exception {
    int port = proxy.start(service.port());
    List<Reply> replies =
        List.of(
            bare(port, "GET /docs/..%2Fadmin"),
            bare(port, "GET /docs/../admin"),
            bare(port, "GET /docs/a#/../../admin"),
            bare(port, "GET //docs/admin"),
            bare(port, "GET /docs/%zz"),
            bare(port, "GET /docs/a", "X-HTTP-Method-Override: DELETE"),
            bare(port, "GET /docs/a?_method=DELETE"),
            bare(port, "DELETE /docs/a"),
            bare(port, "GET /docs/a", "Bad Name: 1"),
            bare(port, "GET /docs/a", "Cookie: " + "x".repeat(70_000)),
            bare(port, "OPTIONS *"),
            bare(port, "CONNECT " + PermitRequest.HOST));
    assertThat(replies)
        .allSatisfy(
            reply -> {
              assertThat(reply.field("Content-Type")).isEqualTo("application/problem+json");
              assertThat(reply.body()).contains("\"status\":" + reply.status());
            });
    assertThat(service.heads).isEmpty();
  }

  @Test
  void aPreflightReachesTheServiceOnlyForARequestThatWould() throws Exception {
    int port = proxy.start(service.port());
    assertThat(bare(port, "OPTIONS /v1/transfers", PREFLIGHT).body()).contains("403", "preflight");
    assertThat(service.heads).isEmpty();
    assertThat(bare(port, "OPTIONS /docs/a", PREFLIGHT).body()).isEqualTo("ok");
  }

  @Test
  void anOpenRouteLosesTheFieldsThatAnActionLoses() throws Exception {
    service.script =
        (head, line) ->
            line.write(
                String.join(
                    "\r\n",
                    "HTTP/1.1 200 OK",
                    "Connection: X-Hop",
                    "X-Hop: 1",
                    "Set-Cookie: a=1",
                    "Set-Cookie: b=2",
                    "Content-Length: 0",
                    "",
                    ""));
    Reply reply =
        bare(
            proxy.start(service.port()),
            "GET /docs/a",
            "aadp_verified_id: gone",
            "X-Original-URL: /gone",
            "X_Rewrite_Url: /gone",
            "Content_Type: gone",
            "Proxy-Authorization: gone",
            "Connection: X-Hop",
            "X-Hop: gone",
            "Authorization: Bearer kept");
    assertThat(service.lastHead())
        .doesNotContain("gone")
        .contains("Bearer kept", "\nHost: 127.0.0.1:" + service.port() + '\r');
    assertThat(reply.fields()).containsEntry("set-cookie", "a=1, b=2").doesNotContainKey("x-hop");
  }

  @ParameterizedTest
  @ValueSource(ints = {100, 102, 103, 199})
  void anInterimAnswerIsNotTheAnswer(int status) throws Exception {
    String interim = "HTTP/1.1 " + status + " Wait\r\nX-Interim: 1\r\n\r\n";
    service.script = (head, line) -> line.write(interim + interim).write(interim + OK).readToEnd();
    int port = proxy.start(service.port());
    PermitRequest order = AGENT.order();
    Reply paid = order.send(port);
    assertThat(List.of(paid, bare(port, "GET /docs/a")))
        .extracting(reply -> reply.status() + reply.body() + reply.field("X-Interim"))
        .containsOnly("200ok");
    assertThat(order.confirmed(paid).outcome()).isEqualTo(Confirmation.Outcome.EFFECTED);
  }

  /** The service hangs up only once the next request is on its way, which is the worst moment. */
  @Test
  void aServiceThatServesOneRequestPerConnectionFailsNoCall() throws Exception {
    service.script =
        (head, line) -> {
          line.readThrough(head.startsWith("POST /v1") ? "}" : "");
          line.write(OK).readThrough("HTTP");
        };
    int port = proxy.start(service.port());
    for (int i = 0; i < 20; i++) {
      PermitRequest order = AGENT.order();
      assertThat(order.confirmed(order.send(port)).outcome())
          .isEqualTo(Confirmation.Outcome.EFFECTED);
      assertThat(bare(port, "GET /docs/a").body()).isEqualTo("ok");
      assertThat(bare(port, "POST /open/a").body()).isEqualTo("ok");
    }
    assertThat(service.heads).hasSize(60);
  }

  @Test
  void onlyAReadWithNoPermitIsSentAgain() throws Exception {
    proxy.reportOnly = true;
    service.script = (head, line) -> {};
    int port = proxy.start(service.port());
    assertThat(bare(port, "POST /open/a").status()).isEqualTo(502);
    assertThat(bare(port, "GET /v1/a", "AADP-Permit: x").status()).isEqualTo(502);
    assertThat(service.heads).hasSize(2);
    assertThat(bare(port, "GET /docs/a").status()).isEqualTo(502);
    assertThat(service.heads).hasSize(4);
  }

  @ParameterizedTest
  @CsvSource({"HEAD, 200", "GET, 304"})
  void anAnswerThatHasALengthAndNoBodyIsWhole(String method, int status) throws Exception {
    service.script =
        (head, line) -> line.write("HTTP/1.1 " + status + " Ok\r\nContent-Length: 7\r\n\r\n");
    try (RawHttpConnection line = new RawHttpConnection(proxy.start(service.port()))) {
      for (int i = 0; i < 2; i++) {
        line.write(method + " /docs/a HTTP/1.1\r\nHost: a\r\n\r\n");
        assertThat(line.readThrough("\r\n\r\n"))
            .startsWith("HTTP/1.1 " + status)
            .contains("Content-Length: 7\r");
      }
    }
  }

  @Test
  void anEarlyRefusalOfALargeActionIsItsAnswer() throws Exception {
    service.script = (head, line) -> line.write("HTTP/1.1 413 No\r\nContent-Length: 2\r\n\r\nno");
    int port = proxy.start(service.port());
    for (int i = 0; i < 5; i++) {
      String body = "{\"payee\":\"" + "x".repeat(900_000) + "\"}";
      Reply reply = AGENT.order(AGENT.grant("pay", body)).body(body.getBytes(UTF_8)).send(port);
      assertThat(reply.status() + reply.body()).isEqualTo("413no");
    }
  }

  @Test
  void anActionIsNeverTunnelled() throws Exception {
    service.script = (head, line) -> line.write(ScriptedService.WEBSOCKET).readToEnd();
    PermitRequest order =
        AGENT.order().field("Connection", "Upgrade").field("Upgrade", "websocket");
    Reply reply = order.send(proxy.start(service.port()));
    assertThat(reply.status()).isEqualTo(502);
    assertThat(order.confirmed(reply).outcome()).isEqualTo(Confirmation.Outcome.EFFECT_UNKNOWN);
    assertThat(service.lastHead()).doesNotContain("Upgrade");
  }

  @Test
  void aRepeatSaysSoAndIsGzippedOnlyForACallerThatTakesGzip() throws Exception {
    ByteArrayOutputStream gzip = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(gzip)) {
      out.write("paid".getBytes(UTF_8));
    }
    service.script =
        (head, line) ->
            line.write(
                    "HTTP/1.1 201 Created\r\nContent-Encoding: gzip\r\nContent-Length: "
                        + gzip.size()
                        + "\r\n\r\n"
                        + gzip.toString(ISO_8859_1))
                .readToEnd();
    int port = proxy.start(service.port());
    String plain = AGENT.order().text();
    String compressing = plain.replaceFirst("\r\n", "\r\nAccept-Encoding: br, gzip\r\n");
    assertThat(
            List.of(
                RawHttpConnection.exchange(port, compressing),
                RawHttpConnection.exchange(port, compressing)))
        .extracting(reply -> reply.field("Content-Encoding") + reply.field("Idempotent-Replayed"))
        .containsExactly("gzip", "gziptrue");
    Reply repeat = RawHttpConnection.exchange(port, plain);
    assertThat(repeat.body() + repeat.field("Content-Encoding")).isEqualTo("paid");
    assertThat(service.heads).singleElement().asString().contains("Accept-Encoding: gzip\r\n");
  }

  @Test
  void inReportOnlyModeABodyArrivesAsSentWithOrWithoutAPermit() throws Exception {
    proxy.reportOnly = true;
    service.script =
        (head, line) -> {
          String body = line.readThrough("}");
          line.write("HTTP/1.1 200 OK\r\nContent-Length: " + body.length() + "\r\n\r\n" + body);
        };
    int port = proxy.start(service.port());
    for (String body : List.of("{}", "{\"a\":\"" + "x".repeat(2 << 20) + "\"}")) {
      String request = AGENT.order().body(body.getBytes(UTF_8)).text();
      assertThat(RawHttpConnection.exchange(port, request).body()).isEqualTo(body);
      assertThat(RawHttpConnection.exchange(port, request.replace("AADP-Permit", "X-Other")).body())
          .isEqualTo(body);
    }
    assertThat(service.heads).hasSize(4).noneMatch(head -> head.contains("AADP-Verified"));
  }
}
