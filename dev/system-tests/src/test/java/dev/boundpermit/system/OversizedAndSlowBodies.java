package dev.boundpermit.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.PermitRequest;
import dev.boundpermit.fixtures.Polling;
import dev.boundpermit.fixtures.RawHttpConnection;
import java.io.IOException;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Bodies that are too large or too slow, for a recipient that waits 2 s for one. */
final class OversizedAndSlowBodies {
  private static final int CALLERS = 150;

  private OversizedAndSlowBodies() {}

  /** Ends with one valid request, which must be served. */
  static void turnedAwayBy(int port, Agent agent) throws Exception {
    PermitRequest order = agent.order();
    assertThat(
            RawHttpConnection.exchange(port, order.head("Content-Length: 10000000000") + "{")
                .status())
        .isEqualTo(413);
    String endless =
        order.head("Transfer-Encoding: chunked") + "7fffffff\r\n" + " ".repeat((1 << 20) + 1);
    assertThat(RawHttpConnection.exchange(port, endless).status()).isEqualTo(413);
    assertThat(RawHttpConnection.exchange(port, order.head("Content-Length: 100") + "{").status())
        .as("a silent sender")
        .isEqualTo(408);
    try (RawHttpConnection line =
        new RawHttpConnection(port).write(order.head("Content-Length: 1000"))) {
      while (!line.hasReply()) {
        line.write(" ");
        Polling.pause(300);
      }
      assertThat(line.read().status()).as("a trickling sender").isEqualTo(408);
    }
    moreThanTheHeapAtOnce(
        port, order.head("Content-Length: " + (1 << 20)) + " ".repeat((1 << 20) - 1));
    assertThat(order.send(port).status()).isEqualTo(201);
  }

  private static void moreThanTheHeapAtOnce(int port, String unfinished)
      throws InterruptedException {
    ExecutorService callers = Executors.newFixedThreadPool(CALLERS);
    Callable<String> caller =
        () -> {
          try {
            return String.valueOf(RawHttpConnection.exchange(port, unfinished).status());
          } catch (IOException e) {
            return "hung up";
          }
        };
    try {
      assertThat(callers.invokeAll(Collections.nCopies(CALLERS, caller)))
          .map(Future::get)
          .isSubsetOf("408", "429", "503", "hung up")
          .contains("408");
    } finally {
      callers.shutdownNow();
    }
  }
}
