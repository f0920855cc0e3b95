package dev.boundpermit.system;

import static dev.boundpermit.system.ScriptedService.EVENT_STREAM;
import static dev.boundpermit.system.ScriptedService.OK;
import static dev.boundpermit.system.ScriptedService.WEBSOCKET;
import static dev.boundpermit.system.ScriptedService.chunk;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.fixtures.Polling;
import dev.boundpermit.fixtures.RawHttpConnection;
import dev.boundpermit.fixtures.Reply;
import java.io.EOFException;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Streams, uploads and WebSockets through the proxy. */
class ProxyStreamsTest {
  private static final String END_OF_HEAD = "\r\n\r\n";
  private static final String UPGRADE = "Connection: keep-alive, Upgrade\r\nUpgrade: websocket\r\n";

  private final ScriptedService service = new ScriptedService();
  private final LocalProxy proxy = new LocalProxy();
  private int port;

  ProxyStreamsTest() throws IOException {}

  @AfterEach
  void stop() throws IOException {
    service.close();
    proxy.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theHeadAndEachEventArriveBeforeTheNextIsWritten(boolean reportOnly) throws Exception {
    proxy.reportOnly = reportOnly;
    CountDownLatch sawHead = new CountDownLatch(1);
    CountDownLatch sawFirst = new CountDownLatch(1);
    service.script =
        (head, line) -> {
          line.write(EVENT_STREAM);
          sawHead.await();
          line.write(chunk("data: 1\n\n"));
          sawFirst.await();
          line.write(chunk("data: 2\n\n") + chunk(""));
        };
    try (RawHttpConnection line = send(reportOnly ? "GET /v1/events" : "GET /docs/events", "")) {
      assertThat(line.readThrough(END_OF_HEAD)).startsWith("HTTP/1.1 200");
      sawHead.countDown();
      assertThat(line.readThrough("\n\n")).endsWith("data: 1\n\n");
      sawFirst.countDown();
      assertThat(line.readThrough("0" + END_OF_HEAD)).contains("data: 2");
    }
  }

  @Test
  void aDownloadThatFlowsOutlastsBothTimeouts() throws Exception {
    proxy.timeout = Duration.ofSeconds(1);
    proxy.streamTimeout = Duration.ofSeconds(3);
    service.script =
        (head, line) -> {
          line.write("HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\n");
          for (int i = 0; i < 3; i++) {
            Polling.pause(1200);
            line.write("x");
          }
        };
    try (RawHttpConnection line = send("GET /docs/big", "")) {
      assertThat(line.read().body()).isEqualTo("xxx");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anAnswerThatBreaksOffOrFallsSilentNeverLooksWhole(boolean silent) throws Exception {
    proxy.streamTimeout = Duration.ofSeconds(1);
    service.script =
        (head, line) -> {
          line.write(EVENT_STREAM + chunk("data: 1\n\n"));
          new CountDownLatch(silent ? 1 : 0).await();
        };
    try (RawHttpConnection line = send("GET /docs/events", "")) {
      assertThatThrownBy(line::read).isInstanceOf(EOFException.class);
    }
    assertThat(proxy.logged.poll(30, TimeUnit.SECONDS).reason())
        .isEqualTo(silent ? "upstream-timeout" : "upstream-failed");
  }

  @Test
  void aCallerThatHangsUpIsNotLoggedAsAFailureOfTheService() throws Exception {
    service.script =
        (head, line) -> {
          line.write(EVENT_STREAM);
          while (proxy.logged.isEmpty()) {
            line.write(chunk("data: 1\n\n"));
          }
        };
    try (RawHttpConnection line = send("GET /docs/events", "")) {
      assertThat(line.readThrough(END_OF_HEAD)).startsWith("HTTP/1.1 200");
    }
    assertThat(proxy.logged.poll(30, TimeUnit.SECONDS).toJson())
        .contains("\"outcome\":\"aborted\"")
        .doesNotContain("reason", "upstream");
  }

  @Test
  void aServiceThatNeverBeginsToAnswerIs504() throws Exception {
    proxy.timeout = Duration.ofSeconds(2);
    proxy.streamTimeout = Duration.ofSeconds(1);
    service.script = (head, line) -> new CountDownLatch(1).await();
    try (RawHttpConnection line = send("GET /docs/a", "")) {
      Reply reply = line.read();
      assertThat(reply.status()).isEqualTo(504);
      assertThat(reply.field("Content-Type")).isEqualTo("application/problem+json");
    }
    assertThat(service.heads).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anEarlyRefusalReachesACallerThatSendsEverythingFirst(boolean hangsUp) throws Exception {
    service.script =
        (head, line) -> {
          line.write("HTTP/1.1 413 Too Large\r\nContent-Length: 9\r\n\r\ntoo large");
          new CountDownLatch(hangsUp ? 0 : 1).await();
        };
    String body = "x".repeat(12 << 20);
    for (int i = 0; i < 5; i++) {
      try (RawHttpConnection line =
          send("PUT /open/file", "Content-Length: " + body.length() + "\r\n")) {
        Reply reply = line.write(body).read();
        assertThat(reply.status() + reply.body()).isEqualTo("413too large");
      }
    }
  }

  @Test
  void anUploadReachesTheServiceAsItIsSentAndNeedsNoContinueFromIt() throws Exception {
    CountDownLatch sawFirst = new CountDownLatch(1);
    service.script =
        (head, line) -> {
          line.readThrough("first");
          sawFirst.countDown();
          line.readThrough("second\r\n0" + END_OF_HEAD);
          line.write(OK);
        };
    try (RawHttpConnection line =
        send("POST /open/file", "Transfer-Encoding: chunked\r\nExpect: 100-continue\r\n")) {
      assertThat(line.readThrough(END_OF_HEAD)).startsWith("HTTP/1.1 100");
      line.write(chunk("first"));
      assertThat(sawFirst.await(30, TimeUnit.SECONDS)).isTrue();
      assertThat(line.write(chunk("second") + chunk("")).read().body()).isEqualTo("ok");
    }
    assertThat(service.lastHead()).doesNotContain("Expect");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anUploadThatIsCutShortNeverLooksWholeToTheService(boolean silent) throws Exception {
    proxy.streamTimeout = Duration.ofSeconds(1);
    CompletableFuture<String> body = new CompletableFuture<>();
    service.script = (head, line) -> body.complete(line.readToEnd());
    try (RawHttpConnection line = send("POST /open/file", "Transfer-Encoding: chunked\r\n")) {
      line.write(chunk("first"));
      Polling.until("the upload has begun", () -> !service.heads.isEmpty());
      if (silent) {
        assertThat(line.read().status()).isEqualTo(408);
      }
    }
    assertThat(body.get(30, TimeUnit.SECONDS)).doesNotContain("0" + END_OF_HEAD);
  }

  @Test
  void theServicesTimeToAnswerBeginsWhenTheUploadEnds() throws Exception {
    proxy.timeout = Duration.ofSeconds(1);
    CompletableFuture<String> body = new CompletableFuture<>();
    service.script = (head, line) -> body.complete(line.readToEnd());
    try (RawHttpConnection line = send("PUT /open/file", "Content-Length: 2\r\n")) {
      line.write("a");
      Polling.pause(1500);
      assertThat(line.write("b").read().status()).isEqualTo(504);
    }
    assertThat(body.get(30, TimeUnit.SECONDS)).isEqualTo("ab");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aWebSocketCarriesBytesBothWaysUntilOneSideCloses(boolean reportOnly) throws Exception {
    proxy.reportOnly = reportOnly;
    String large = "x".repeat(300_000) + '.';
    service.script =
        (head, line) -> {
          line.write(WEBSOCKET + "hello.");
          line.write(line.readThrough(".")).write(line.readThrough("."));
        };
    try (RawHttpConnection line = send(reportOnly ? "GET /v1/chat" : "GET /docs/chat", UPGRADE)) {
      assertThat(line.readThrough(END_OF_HEAD))
          .startsWith("HTTP/1.1 101")
          .contains("Upgrade: websocket", "Connection: Upgrade");
      assertThat(line.readThrough(".")).isEqualTo("hello.");
      assertThat(line.write("\u00ff\0.").readThrough(".")).isEqualTo("\u00ff\0.");
      assertThat(line.write(large).readToEnd()).isEqualTo(large);
    }
    assertThat(service.lastHead()).contains("Upgrade: websocket", "Connection: Upgrade");
  }

  @Test
  void aSilentWebSocketIsClosed() throws Exception {
    proxy.streamTimeout = Duration.ofSeconds(1);
    CompletableFuture<String> heard = new CompletableFuture<>();
    service.script = (head, line) -> heard.complete(line.write(WEBSOCKET).readToEnd());
    try (RawHttpConnection line = send("GET /docs/chat", UPGRADE)) {
      assertThat(line.readToEnd()).startsWith("HTTP/1.1 101").endsWith(END_OF_HEAD);
      assertThat(heard.get(30, TimeUnit.SECONDS)).isEmpty();
    }
  }

  @Test
  void withoutTheServices101WhatFollowsIsARequestThatNeedsAPermit() throws Exception {
    CompletableFuture<String> heard = new CompletableFuture<>();
    service.script = (head, line) -> heard.complete(line.write(OK).readToEnd());
    try (RawHttpConnection line =
        send("GET /docs/chat", UPGRADE + "\r\nPOST /v1/transfers HTTP/1.1\r\nHost: a\r\n")) {
      assertThat(line.read().status()).isEqualTo(200);
      assertThat(line.read().status()).isEqualTo(403);
    }
    assertThat(heard.get(30, TimeUnit.SECONDS)).isEmpty();
    assertThat(service.heads).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"h2c", "websocket, h2c", "websocket"})
  void noOtherProtocolIsTunnelled(String asked) throws Exception {
    boolean websocket = asked.equals("websocket");
    service.script =
        (head, line) ->
            line.write(websocket ? WEBSOCKET.replace("websocket", "h2c") : WEBSOCKET).readToEnd();
    try (RawHttpConnection line = send("GET /docs/chat", UPGRADE.replace("websocket", asked))) {
      assertThat(line.read().status()).isEqualTo(502);
    }
    assertThat(service.lastHead().contains("Upgrade")).isEqualTo(websocket);
  }

  @Test
  void stoppingEndsWhatMightNeverEndAndFinishesTheRest() throws Exception {
    proxy.timeout = Duration.ofMinutes(10);
    proxy.streamTimeout = Duration.ofMinutes(10);
    CountDownLatch released = new CountDownLatch(1);
    service.script =
        (head, line) -> {
          line.write(
              head.contains("/chat") ? WEBSOCKET : head.contains("/events") ? EVENT_STREAM : "");
          released.await();
          line.write(OK);
        };
    try (RawHttpConnection events = send("GET /docs/events", "");
        RawHttpConnection chat = send("GET /docs/chat", UPGRADE);
        RawHttpConnection upload = send("PUT /open/file", "Content-Length: 9\r\n");
        RawHttpConnection page = send("GET /docs/page", "")) {
      Polling.until("all four are under way", () -> service.heads.size() == 4);
      CompletableFuture<Void> stopped = CompletableFuture.runAsync(proxy::close);
      assertThat(events.readToEnd()).startsWith("HTTP/1.1 200");
      assertThat(chat.readToEnd()).startsWith("HTTP/1.1 101");
      assertThat(upload.read().status()).isEqualTo(503);
      assertThat(upload.readToEnd()).isEmpty();
      released.countDown();
      assertThat(page.read().body()).isEqualTo("ok");
      stopped.get(30, TimeUnit.SECONDS);
    }
  }

  private RawHttpConnection send(String methodAndTarget, String fields) throws Exception {
    if (port == 0) {
      port = proxy.start(service.port());
    }
    return new RawHttpConnection(port)
        .write(methodAndTarget + " HTTP/1.1\r\nHost: api.example\r\n" + fields + "\r\n");
  }
}
