package dev.boundpermit.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.boundpermit.core.Response;
import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.decider.Report;
import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.NeedsServers;
import dev.boundpermit.fixtures.PostgresServer;
import dev.boundpermit.fixtures.RedisServer;
import dev.boundpermit.fixtures.StoreServer;
import dev.boundpermit.fixtures.TcpForwarder;
import dev.boundpermit.redis.RedisConsumeStore;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.store.Completion;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.JdbcConsumeStore;
import dev.boundpermit.verifier.store.QueuedConsumeStore;
import dev.boundpermit.verifier.store.Reservation;
import dev.boundpermit.verifier.store.ReserveResult;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@NeedsServers
@Tag("once")
class RoundTripsTest {
  private static final int REQUESTS = 20;

  @Test
  void postgresIsAskedOnceToReserveAndOnceToComplete() throws Exception {
    try (StoreServer server = PostgresServer.started();
        TcpForwarder relay = new TcpForwarder(server);
        HikariDataSource pool = new HikariDataSource()) {
      pool.setJdbcUrl(relay.url());
      pool.setMaximumPoolSize(1);
      assertThat(tripsOf(JdbcConsumeStore.postgres(pool), relay)).isEqualTo(2 * REQUESTS);
    }
  }

  @Test
  void storeCallsThatWaitTogetherShareTheirTrips() throws Exception {
    try (StoreServer postgres = PostgresServer.started();
        StoreServer redis = RedisServer.started();
        TcpForwarder toPostgres = new TcpForwarder(postgres);
        TcpForwarder toRedis = new TcpForwarder(redis);
        HikariDataSource pool = new HikariDataSource();
        RedisConsumeStore onRedis = RedisConsumeStore.connect(toRedis.url())) {
      pool.setJdbcUrl(toPostgres.url());
      pool.setMaximumPoolSize(1);

      assertThat(tripsOfAHundredAtOnce(JdbcConsumeStore.postgres(pool), toPostgres)).isLessThan(20);
      assertThat(tripsOfAHundredAtOnce(onRedis, toRedis)).isLessThan(20);
    }
  }

  @Test
  void theDeciderAsksPostgresOnceToLockAndReadAndOnceToWriteAndCommit() throws Exception {
    String policies =
        """
        policies:
          - {action_type: pay, tier: 2, dry_run: false, compensating_command: undo, cost_param: amount,
             bounds: {required: [amount], numeric: {amount: {min: 1, max: 9}}}, caps: {daily_rate: 1000, eur_day: 1000}}
        """;
    try (StoreServer server = PostgresServer.started();
        TcpForwarder relay = new TcpForwarder(server);
        HikariDataSource pool = new HikariDataSource()) {
      pool.setJdbcUrl(relay.url());
      pool.setMaximumPoolSize(1);
      Decider.Builder settings = Decider.builder().policies(PolicySet.parse(policies));
      try (Decider one = settings.postgres(pool);
          Decider other = settings.postgres(pool)) {
        Caller caller = Caller.named("agent-7");
        long least = Long.MAX_VALUE;
        for (int round = 0; round < 10; round++) {
          long before = relay.roundTrips();
          Decision decision =
              one.decide(
                  caller, ActionRequest.builder("pay").params(Map.of("amount", "1")).build());
          assertThat(other.report(caller, Report.of(decision.id(), Report.Outcome.SUCCESS)).kind())
              .isEqualTo(Decision.Kind.EXECUTED);
          least = Math.min(least, relay.roundTrips() - before);
        }
        assertThat(least).isEqualTo(4);
      }
    }
  }

  /** The delay keeps the first calls under way while the others are queued. */
  private static long tripsOfAHundredAtOnce(QueuedConsumeStore store, TcpForwarder relay) {
    Instant now = Instant.now();
    List<Reservation> all =
        IntStream.range(0, 100)
            .mapToObj(
                i ->
                    Reservation.builder("bank", "p-" + i)
                        .fingerprint("f")
                        .reservedAt(now)
                        .expiresAt(now.plusSeconds(60))
                        .build())
            .toList();
    Completion paid = Completion.effected("t-1", Response.json(201, "{}"));
    relay.delay(Duration.ofMillis(100));
    long before = relay.roundTrips();
    assertThat(all.stream().map(store::queueReserve).toList())
        .allMatch(answer -> answer.join().orElseThrow() instanceof ReserveResult.Granted);
    assertThat(all.stream().map(one -> store.queueComplete(one.key(), paid)).toList())
        .allMatch(answer -> answer.join().orElseThrow());
    return relay.roundTrips() - before;
  }

  @Test
  void redisIsAskedOnceToReserveAndOnceToComplete() throws Exception {
    try (StoreServer server = RedisServer.started();
        TcpForwarder relay = new TcpForwarder(server);
        RedisConsumeStore store = RedisConsumeStore.connect(relay.url())) {
      assertThat(tripsOf(store, relay)).isEqualTo(2 * REQUESTS);
    }
  }

  /** The least of three rounds: a driver prepares at first, and a pool tests an idle connection. */
  private static long tripsOf(ConsumeStore store, TcpForwarder relay) {
    Agent agent = new Agent();
    PermitVerifier verifier = agent.verifier(store).build();
    long least = Long.MAX_VALUE;
    for (int round = 0; round < 3; round++) {
      long before = relay.roundTrips();
      for (int i = 0; i < REQUESTS; i++) {
        Verified verified = (Verified) verifier.verify(agent.order().request());
        assertThat(verified.effected("t-1", Response.json(201, "{}")).storeFailure()).isEmpty();
      }
      least = Math.min(least, relay.roundTrips() - before);
    }
    return least;
  }
}
