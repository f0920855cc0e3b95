package dev.boundpermit.system;

import static dev.boundpermit.system.ScriptedService.EVENT_STREAM;
import static dev.boundpermit.system.ScriptedService.OK;
import static dev.boundpermit.system.ScriptedService.WEBSOCKET;
import static dev.boundpermit.system.ScriptedService.chunk;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.fixtures.ChildProcess;
import dev.boundpermit.fixtures.NeedsServers;
import dev.boundpermit.fixtures.Ports;
import dev.boundpermit.fixtures.RawHttpConnection;
import dev.boundpermit.fixtures.Reply;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Sends the same requests to one service through the proxy and through nginx. docs/proxy.md
 * explains each difference.
 */
@NeedsServers
@Tag("once")
class ProxyBesideNginxTest {
  /** What nginx's manual gives for streams and WebSockets. */
  private static final String CONFIGURATION =
      """
      daemon off;
      master_process off;
      pid nginx.pid;
      error_log stderr notice;
      events {}
      http {
        access_log off;
        map $http_upgrade $connection_upgrade { default upgrade; '' close; }
        server {
          listen 127.0.0.1:%1$d;
          location / {
            proxy_pass http://127.0.0.1:%2$d;
            proxy_http_version 1.1;
            proxy_buffering off;
            proxy_request_buffering off;
            proxy_redirect http://127.0.0.1:%2$d/ http://$http_host/;
            proxy_set_header Upgrade $http_upgrade;
            proxy_set_header Connection $connection_upgrade;
            proxy_set_header X-Forwarded-For $remote_addr;
            proxy_set_header X-Forwarded-Proto $scheme;
          }
        }
      }
      """;

  private static final LocalProxy PROXY = new LocalProxy();

  @TempDir static Path folder;
  private static ScriptedService service;
  private static ChildProcess nginx;
  private static int ours;
  private static int theirs;

  @BeforeAll
  static void start() throws Exception {
    service = new ScriptedService();
    ours = PROXY.start(service.port());
    theirs = Ports.claim();
    Files.writeString(
        folder.resolve("nginx.conf"), CONFIGURATION.formatted(theirs, service.port()));
    nginx =
        ChildProcess.start(folder, "nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr")
            .awaitOutput("getrlimit");
  }

  @AfterAll
  static void stop() throws IOException {
    nginx.close();
    service.close();
    PROXY.close();
  }

  /** 200 means that the service got the request line unchanged. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '^',
      textBlock =
          """
          GET /docs/a%2Fb       ^ 200 ^ 200
          GET /docs/a%252Fb     ^ 200 ^ 200
          GET /docs/a?q=100%    ^ 200 ^ 200
          GET /docs/a?          ^ 200 ^ 200
          GET /docs//a;b=1      ^ 200 ^ 200
          GET /docs/a|b[0]?{}   ^ 200 ^ 200
          GET /docs/caf%C3%A9   ^ 200 ^ 200
          PROPFIND /open/a      ^ 200 ^ 200
          GET /docs/100%        ^ 400 ^ 400
          GET /docs/a%00        ^ 400 ^ 400
          GET /../a             ^ 400 ^ 400
          GET /docs/..%2Fadmin  ^ 400 ^ 200
          GET /docs/a/../b      ^ 403 ^ 200
          GET /docs/caf%E9      ^ 400 ^ 200
          GET /docs/a#b         ^ 400 ^ 200
          TRACE /open/a         ^ 200 ^ 405
          """)
  void targets(String request, int ourStatus, int theirStatus) throws IOException {
    service.script =
        (head, line) -> line.write(head.startsWith(request + " HTTP/1.1\r") ? OK : "changed");
    assertThat(both(request)).extracting(Reply::status).containsExactly(ourStatus, theirStatus);
  }

  /** Whether the service gets each field. */
  @ParameterizedTest
  @CsvSource({
    "Authorization, true, true",
    "Range, true, true",
    "X_Custom, true, false",
    "X-Forwarded-For, false, false",
    "Keep-Alive, false, false",
    "X-Forwarded-Host, false, true",
    "Forwarded, false, true",
    "X-Original-URL, false, true",
    "Proxy-Authorization, false, true",
    "AADP-Verified-Id, false, true"
  })
  void requestFields(String name, boolean throughOurs, boolean throughTheirs) throws IOException {
    service.script =
        (head, line) -> line.write(OK.replace("ok", head.contains("sent") ? "ok" : "no"));
    assertThat(both("GET /docs/a", name + ": sent"))
        .extracting(reply -> reply.body().equals("ok"))
        .containsExactly(throughOurs, throughTheirs);
  }

  @Test
  void answersAreTheSameButForTheServerField() throws IOException {
    service.script =
        (head, line) ->
            line.write(
                "HTTP/1.1 302 Found\r\nSet-Cookie: a=1\r\nSet-Cookie: b=2\r\nServer: inner\r\n"
                    + "Content-Type: text/plain; charset=UTF-8\r\nLocation: http://127.0.0.1:"
                    + service.port()
                    + "/next\r\n\r\nended by a close");
    List<Reply> replies = both("GET /docs/a");
    assertThat(replies)
        .extracting(
            reply ->
                List.of("Set-Cookie", "Content-Type", "Location").stream()
                    .map(reply::field)
                    .collect(Collectors.joining("|", reply.status() + "|", "|" + reply.body())))
        .containsOnly(
            "302|a=1, b=2|text/plain; charset=UTF-8|http://payments.example/next|ended by a close");
    assertThat(replies.get(0).field("Server")).isEqualTo("inner");
    assertThat(replies.get(1).field("Server")).startsWith("nginx");
  }

  @Test
  void aFailureIs502InJsonAndNotHtml() throws IOException {
    service.script = (head, line) -> {};
    assertThat(both("GET /docs/a"))
        .extracting(reply -> reply.status() + reply.field("Content-Type"))
        .containsExactly("502application/problem+json", "502text/html");
  }

  @Test
  void bothPassEventsAsTheyComeAndTunnelWebSockets() throws IOException {
    service.script =
        (head, line) ->
            line.write(head.contains("websocket") ? WEBSOCKET : EVENT_STREAM + chunk("data: 1\n\n"))
                .write(line.readThrough("."));
    for (int port : List.of(ours, theirs)) {
      try (RawHttpConnection events = new RawHttpConnection(port);
          RawHttpConnection chat = upgrade(port, "websocket")) {
        events.write("GET /docs/events HTTP/1.1\r\nHost: a\r\n\r\n");
        assertThat(events.readThrough("data: 1")).startsWith("HTTP/1.1 200");
        assertThat(chat.readThrough("\r\n\r\n")).startsWith("HTTP/1.1 101");
        assertThat(chat.write("echo.").readThrough(".")).isEqualTo("echo.");
      }
    }
  }

  @Test
  void onlyNginxTunnelsAnotherProtocol() throws IOException {
    service.script = (head, line) -> line.write(WEBSOCKET.replace("websocket", "h2c")).readToEnd();
    try (RawHttpConnection refused = upgrade(ours, "h2c");
        RawHttpConnection tunnelled = upgrade(theirs, "h2c")) {
      assertThat(refused.readThrough("\r\n")).startsWith("HTTP/1.1 502");
      assertThat(tunnelled.readThrough("\r\n")).startsWith("HTTP/1.1 101");
    }
  }

  private static RawHttpConnection upgrade(int port, String protocol) throws IOException {
    return new RawHttpConnection(port)
        .write(
            "GET /docs/chat HTTP/1.1\r\nHost: a\r\nConnection: Upgrade\r\nUpgrade: "
                + protocol
                + "\r\n\r\n");
  }

  private static List<Reply> both(String request, String... fields) throws IOException {
    return List.of(
        RawHttpConnection.bare(ours, request, fields),
        RawHttpConnection.bare(theirs, request, fields));
  }
}
