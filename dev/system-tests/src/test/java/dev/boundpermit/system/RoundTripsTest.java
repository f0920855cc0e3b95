package dev.boundpermit.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.boundpermit.core.Response;
import dev.boundpermit.core.internal.io.DaemonThreads;
import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.NeedsServers;
import dev.boundpermit.fixtures.PostgresServer;
import dev.boundpermit.fixtures.RedisServer;
import dev.boundpermit.fixtures.StoreServer;
import dev.boundpermit.redis.RedisConsumeStore;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.JdbcConsumeStore;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@NeedsServers
@Tag("once")
class RoundTripsTest {
  private static final int REQUESTS = 20;

  private final AtomicInteger trips = new AtomicInteger();

  @Test
  void postgresIsAskedOnceToReserveAndOnceToComplete() throws Exception {
    try (StoreServer server = PostgresServer.started();
        ServerSocket relay = relayTo(server);
        HikariDataSource pool = new HikariDataSource()) {
      pool.setJdbcUrl(through(relay, server));
      pool.setMaximumPoolSize(1);
      assertThat(tripsOf(JdbcConsumeStore.postgres(pool))).isEqualTo(2 * REQUESTS);
    }
  }

  @Test
  void redisIsAskedOnceToReserveAndOnceToComplete() throws Exception {
    try (StoreServer server = RedisServer.started();
        ServerSocket relay = relayTo(server);
        RedisConsumeStore store = RedisConsumeStore.connect(through(relay, server))) {
      assertThat(tripsOf(store)).isEqualTo(2 * REQUESTS);
    }
  }

  /** The least of three rounds: a driver prepares at first, and a pool tests an idle connection. */
  private int tripsOf(ConsumeStore store) {
    Agent agent = new Agent();
    PermitVerifier verifier = agent.verifier(store).build();
    int least = Integer.MAX_VALUE;
    for (int round = 0; round < 3; round++) {
      trips.set(0);
      for (int i = 0; i < REQUESTS; i++) {
        Verified verified = (Verified) verifier.verify(agent.order().request());
        assertThat(verified.effected("t-1", Response.json(201, "{}")).storeFailure()).isEmpty();
      }
      least = Math.min(least, trips.get());
    }
    return least;
  }

  private static int portOf(StoreServer server) {
    return URI.create(server.url().replace("jdbc:", "")).getPort();
  }

  private static String through(ServerSocket relay, StoreServer server) {
    return server.url().replace(":" + portOf(server), ":" + relay.getLocalPort());
  }

  /** Passes one connection on. A trip starts whenever the client speaks after the server. */
  private ServerSocket relayTo(StoreServer server) throws IOException {
    ServerSocket relay = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    AtomicBoolean answered = new AtomicBoolean();
    inBackground(
        () -> {
          try (Socket client = relay.accept();
              Socket upstream = new Socket(InetAddress.getLoopbackAddress(), portOf(server))) {
            inBackground(() -> copy(upstream, client, () -> answered.set(true)));
            return copy(client, upstream, () -> trips.addAndGet(answered.getAndSet(false) ? 1 : 0));
          }
        });
    return relay;
  }

  private static boolean copy(Socket from, Socket to, Runnable onBytes) throws IOException {
    to.setTcpNoDelay(true);
    byte[] buffer = new byte[65536];
    for (int length; (length = from.getInputStream().read(buffer)) > 0; ) {
      onBytes.run();
      to.getOutputStream().write(buffer, 0, length);
    }
    return true;
  }

  private static void inBackground(Callable<Boolean> work) {
    DaemonThreads.named("relay").newThread(new FutureTask<>(work)).start();
  }
}
