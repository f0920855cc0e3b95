package dev.boundpermit.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.sql.Sql;
import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.Polling;
import dev.boundpermit.verifier.CouldNotCheck;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.JdbcConsumeStore;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SqliteStallTest {
  @Test
  void requestsThatGaveUpOnALockedFileKeepTheirPermits(@TempDir Path folder) throws Exception {
    Agent agent = new Agent();
    Path file = folder.resolve("permits.db");
    List<Request> requests = IntStream.range(0, 5).mapToObj(i -> agent.order().request()).toList();
    try (JdbcConsumeStore store = JdbcConsumeStore.builder().assumeFirstStart(true).sqlite(file);
        Connection other = DriverManager.getConnection("jdbc:sqlite:" + file)) {
      AtomicInteger running = new AtomicInteger();
      PermitVerifier hasty =
          agent.verifier(counting(store, running)).storeDeadline(Duration.ofMillis(100)).build();
      Sql.on(other).update("BEGIN IMMEDIATE");
      assertThat(requests.stream().map(hasty::verify).toList())
          .hasOnlyElementsOfType(CouldNotCheck.class);
      Polling.until("each call has given up", () -> running.get() == 0);
      Sql.on(other).update("COMMIT");
      assertThat(requests.stream().map(agent.verifier(store).build()::verify).toList())
          .hasOnlyElementsOfType(Verified.class);
    }
  }

  /** Returns the store, with a count of the reservations that have not returned. */
  private static ConsumeStore counting(ConsumeStore store, AtomicInteger running) {
    InvocationHandler counter =
        (self, method, arguments) -> {
          int weight = method.getName().equals("reserve") ? 1 : 0;
          running.addAndGet(weight);
          try {
            return method.invoke(store, arguments);
          } catch (InvocationTargetException e) {
            throw e.getCause();
          } finally {
            running.addAndGet(-weight);
          }
        };
    return (ConsumeStore)
        Proxy.newProxyInstance(
            ConsumeStore.class.getClassLoader(), new Class<?>[] {ConsumeStore.class}, counter);
  }
}
