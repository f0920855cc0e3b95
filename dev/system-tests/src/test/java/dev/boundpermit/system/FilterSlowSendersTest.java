package dev.boundpermit.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.Flood;
import dev.boundpermit.fixtures.PermitRequest;
import dev.boundpermit.fixtures.Polling;
import dev.boundpermit.fixtures.RawHttpConnection;
import dev.boundpermit.fixtures.Reply;
import jakarta.servlet.DispatcherType;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Requests whose body has not arrived, and the threads that they may take. */
class FilterSlowSendersTest extends Application {
  private static final String LONG = "Content-Length: 1000";

  @BeforeEach
  void outlastTheTest() {
    filter.bodyTimeout(Duration.ofHours(1));
  }

  @ParameterizedTest
  @EnumSource
  void whatTheHeadRefusesTakesNoThread(Container container) throws Exception {
    start(container);
    String untrusted = new Agent().order().head(LONG);
    String none = "POST /v1/transfers HTTP/1.1\r\nHost: a\r\n" + LONG + "\r\n\r\n";
    assertThat(RawHttpConnection.exchange(port, none).body()).contains("\"step\":1");
    assertThat(RawHttpConnection.exchange(port, untrusted).body()).contains("\"step\":2");
    // More than the container has threads. It must not read the rest of their bodies either.
    try (Flood flood = Flood.trickling(port, 220, none)) {
      assertThat(flood.statuses()).containsOnlyKeys(403);
      assertThat(agent.order().send(port).status()).isEqualTo(201);
    }
    assertThat(rulings).hasSize(223);
  }

  @ParameterizedTest
  @EnumSource
  void theKeeperLeavesARefusalToTheFilter(Container container) throws Exception {
    keepBody = true;
    List<String> seen = new CopyOnWriteArrayList<>();
    earlier =
        (request, response, chain) -> {
          seen.add(new String(request.getInputStream().readAllBytes(), UTF_8));
          chain.doFilter(request, response);
        };
    start(container);
    assertThat(RawHttpConnection.exchange(port, new Agent().order().head(LONG)).body())
        .contains("\"step\":2");
    assertThat(seen).containsExactly("");
    assertThat(rulings).hasSize(1);
  }

  @ParameterizedTest
  @EnumSource
  void aSlowBodyIsServedInItsFirstDispatch(Container container) throws Exception {
    List<DispatcherType> dispatches = new CopyOnWriteArrayList<>();
    earlier =
        (request, response, chain) -> {
          dispatches.add(request.getDispatcherType());
          chain.doFilter(request, response);
        };
    start(container);
    assertThat(slowly(agent.order().text()).body()).isEqualTo(Agent.BODY);
    assertThat(dispatches).containsExactly(DispatcherType.REQUEST);
  }

  @ParameterizedTest
  @EnumSource
  void step7StillComesBeforeStep8(Container container) throws Exception {
    start(container);
    String badlySigned = agent.order().signedFor("http://other.example").text();
    assertThat(slowly(badlySigned).body()).contains("\"step\":8");
    assertThat(slowly(badlySigned.replace("40.00", "41.00")).body()).contains("\"step\":7");
  }

  @ParameterizedTest
  @EnumSource
  void eachSubjectHasAShareOfTheThreadsAndItsForgersHaveAnother(Container container)
      throws Exception {
    filter.bodyThreads(10);
    start(container);
    String forged = agent.order().signedFor("http://other.example").head(LONG);
    try (Flood holder = Flood.trickling(port, 20, agent.order().head(LONG));
        Flood forger = Flood.trickling(port, 20, forged)) {
      Polling.until("the excess is refused", () -> holder.unanswered() + forger.unanswered() <= 6);
      assertThat(holder.statusesSoFar()).isEqualTo(Map.of(429, 16));
      assertThat(forger.statusesSoFar()).isEqualTo(Map.of(503, 18));
      PermitRequest other = agent.order(agent.grant("pay", Agent.BODY).subject("agent-8"));
      assertThat(slowly(other.text()).status()).isEqualTo(201);
    }
    Polling.until("the threads are free", () -> readers() == 0);
    assertThat(slowly(agent.order().text()).status()).isEqualTo(201);
  }

  /** An honest head counts as unsigned too, if the hook for its key needs the principal. */
  @ParameterizedTest
  @EnumSource
  void unsignedHeadsOfOneSubjectLeaveThreadsForAnother(Container container) throws Exception {
    filter.bodyThreads(10);
    start(container);
    String forged = agent.order().signedFor("http://other.example").head(LONG);
    try (Flood forger = Flood.trickling(port, 12, forged)) {
      Polling.until("the excess is refused", () -> forger.statusesSoFar().containsKey(503));
      PermitRequest other = agent.order(agent.grant("pay", Agent.BODY).subject("agent-8"));
      assertThat(slowly(other.signedFor("http://other.example").text()).body())
          .contains("\"step\":8");
    }
  }

  /** The container's own timeout would answer with its error page. */
  @ParameterizedTest
  @EnumSource
  void aSilentSenderIsAnsweredAtTheDeadline(Container container) throws Exception {
    filter.bodyTimeout(Duration.ofMillis(100));
    start(container);
    PermitRequest order = agent.order();
    for (String start :
        List.of(order.head(LONG), order.head("Transfer-Encoding: chunked") + "1;")) {
      Reply reply = RawHttpConnection.exchange(port, start);
      assertThat(reply.status()).isEqualTo(408);
      assertThat(reply.body()).contains("did not arrive in time");
    }
    Polling.until("the threads are free", () -> readers() == 0 && rulings.size() == 2);
    assertThat(rulings).allMatch(ruling -> ruling.contains("too-slow"));
    assertThat(calls).hasValue(0);
  }

  @ParameterizedTest
  @EnumSource
  void aReportRefusesNobody(Container container) throws Exception {
    filter.reportOnly(true).bodyThreads(3);
    start(container);
    String text = new Agent().order().text();
    int cut = text.length() - 5;
    try (RawHttpConnection first = new RawHttpConnection(port).write(text.substring(0, cut))) {
      Polling.until("the filter waits for the body", () -> readers() == 1);
      try (RawHttpConnection second = new RawHttpConnection(port).write(text.substring(0, cut))) {
        Polling.until("the application has the second", () -> calls.get() == 1);
        assertThat(second.write(text.substring(cut)).read().body()).isEqualTo(Agent.BODY);
      }
      assertThat(first.write(text.substring(cut)).read().body()).isEqualTo(Agent.BODY);
    }
  }

  /** Sends the last bytes only when the filter waits for them. */
  private Reply slowly(String request) throws IOException {
    long before = readers();
    int cut = request.length() - 5;
    try (RawHttpConnection line = new RawHttpConnection(port).write(request.substring(0, cut))) {
      Polling.until("the filter waits for the body", () -> readers() > before || line.hasReply());
      return line.write(request.substring(cut)).read();
    }
  }

  /** Returns how many threads wait in the filter for a body. */
  private static long readers() {
    return Thread.getAllStackTraces().entrySet().stream()
        .filter(thread -> thread.getKey().getState() != Thread.State.RUNNABLE)
        .filter(
            thread ->
                Arrays.stream(thread.getValue())
                    .anyMatch(frame -> frame.getClassName().endsWith("http.IncomingBody")))
        .count();
  }
}
