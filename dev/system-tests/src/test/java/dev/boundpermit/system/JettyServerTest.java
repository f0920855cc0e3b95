package dev.boundpermit.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.fixtures.DecisionService;
import dev.boundpermit.fixtures.RawHttpConnection;
import dev.boundpermit.fixtures.Reply;
import dev.boundpermit.server.jetty.JettyServer;
import dev.boundpermit.server.jetty.ListenAddress;
import dev.boundpermit.server.jetty.ServerSettings;
import dev.boundpermit.server.log.FinishedRequest;
import dev.boundpermit.server.log.RequestLogEntry;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.ee10.servlet.ServletContextRequest;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The errors and the report of each request, which all the servers have in common. */
@Tag("once")
class JettyServerTest {
  private final BlockingQueue<FinishedRequest> finished = new LinkedBlockingQueue<>();
  private final JettyServer server =
      new JettyServer(
          "test",
          16,
          new ServerSettings(new ListenAddress("127.0.0.1", 0), finished::add),
          http -> {});
  private int port;

  @BeforeEach
  void start() throws Exception {
    ServletContextHandler context = new ServletContextHandler();
    context.addServlet(Application.servlet(JettyServerTest::answer), "/*");
    server.server().setStopTimeout(0);
    server.start(context);
    port = server.connector().getLocalPort();
  }

  @AfterEach
  void noRequestIsReportedTwice() {
    server.close();
    assertThat(finished).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "GET /%zz?secret, 400, rejected, bad-request",
    "GET /a//b?secret, 400, rejected, bad-request",
    "GET / HTTP/1.1 secret, 400, rejected, bad-request",
    "DELETE /send-error?secret, 409, rejected, conflict",
    "PUT /throw?secret, 500, failed, server-error"
  })
  void anErrorIsProblemJsonAndNamesItsLine(String start, int status, String outcome, String reason)
      throws Exception {
    Reply reply = RawHttpConnection.bare(port, start, "Accept: text/html");
    Map<String, Object> line = nextLine();
    assertThat(List.of(reply.status(), reply.field("Content-Type")))
        .containsExactly(status, "application/problem+json");
    assertThat(DecisionService.json(reply)).containsOnlyKeys("title", "status", "detail");
    assertThat(line)
        .containsEntry("id", reply.field(RequestLogEntry.ID_FIELD))
        .containsEntry("outcome", outcome)
        .containsEntry("reason", reason)
        .doesNotContainKey("aborted");
    assertThat(line + reply.body()).doesNotContain("secret", "badMessage");
  }

  @Test
  void aHeadThatIsTooLargeIsReported() throws Exception {
    assertThat(RawHttpConnection.bare(port, "GET /", "X: " + "x".repeat(9000)).status())
        .isEqualTo(431);
    assertThat(nextLine()).containsEntry("reason", "request-header-fields-too-large");
  }

  @Test
  void aCallersTextStaysShortTextInOneLine() throws Exception {
    RawHttpConnection.bare(port, "GET /a;jsessionid=secret/" + "b".repeat(4000) + "?secret");
    String line = finished.poll(1, TimeUnit.MINUTES).toJson();
    assertThat(line).matches("[ -~]{1,600}").doesNotContain("secret");
    assertThat(parse(line))
        .containsEntry("caller", "\"é\n\u001b[2J\u2028")
        .containsEntry("client", "127.0.0.1")
        .containsEntry("outcome", "ok")
        .containsEntry("path", "/a/" + "b".repeat(197) + "...");
  }

  @ParameterizedTest
  @CsvSource({"POST /read, 100", "GET /endless, 0"})
  void aCallerThatHangsUpIsReported(String start, int length) throws Exception {
    try (RawHttpConnection caller = new RawHttpConnection(port)) {
      caller.write(start + " HTTP/1.1\r\nHost: a\r\nContent-Length: " + length + "\r\n\r\n");
    }
    assertThat(nextLine()).containsEntry("outcome", "aborted").containsEntry("aborted", true);
  }

  @Test
  void aResponseThatFailsHalfWayIsNotOk() throws Exception {
    try (RawHttpConnection caller = new RawHttpConnection(port)) {
      caller.write("GET /half HTTP/1.1\r\nHost: a\r\n\r\n");
      assertThat(nextLine()).containsEntry("outcome", "aborted");
    }
  }

  private Map<String, Object> nextLine() throws InterruptedException {
    return parse(finished.poll(1, TimeUnit.MINUTES).toJson());
  }

  private static Map<String, Object> parse(String line) {
    return StrictJson.object(line.getBytes(UTF_8), JsonLimits.DEFAULT);
  }

  private static void answer(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    switch (request.getRequestURI()) {
      case "/send-error" -> response.sendError(409);
      case "/throw" -> throw new IllegalStateException("secret");
      case "/read" -> response.getOutputStream().write(request.getInputStream().readAllBytes());
      case "/half" -> {
        response.flushBuffer();
        throw new IOException("the rest is missing");
      }
      case "/endless" -> {
        while (true) {
          response.getOutputStream().write(new byte[65_536]);
        }
      }
      default ->
          RequestLogEntry.of(ServletContextRequest.getServletContextRequest(request))
              .caller("\"é\n\u001b[2J\u2028");
    }
  }
}
