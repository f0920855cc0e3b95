package dev.boundpermit.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.LedgerVerifier;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.fixtures.ChildProcess;
import dev.boundpermit.fixtures.NeedsServers;
import dev.boundpermit.fixtures.Polling;
import dev.boundpermit.fixtures.PostgresServer;
import dev.boundpermit.fixtures.RedisServer;
import dev.boundpermit.fixtures.TcpForwarder;
import dev.boundpermit.redis.RedisConsumeStore;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.store.Completion;
import dev.boundpermit.verifier.store.JdbcConsumeStore;
import dev.boundpermit.verifier.store.Reservation;
import dev.boundpermit.verifier.store.ReserveResult;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Test;

/** The libraries' health checks, on idle nodes whose real databases stop taking writes. */
@NeedsServers
class ReadinessProbesTest extends StoreLossFixture {
  static final String POLICIES = "policies: [{action_type: pay, tier: 3, dry_run: false}]";

  @Test
  void filesThatCannotGrowShowBeforeAnyRequestFails() throws IOException {
    ChildProcess node =
        closing(ChildProcess.java(folder, ProbedNode.class.getName())).awaitOutput("ok | ok | ok");
    limitFileSize(node, "8000");
    Polling.until(
        "all three fail",
        () ->
            lastLine(node)
                .matches("permits.db: .*disk.* \\| .*File too large \\| decider.db: .*disk.*"));
    limitFileSize(node, "unlimited");
    Polling.until("all three recover", () -> lastLine(node).equals("ok | ok | ok"));
    node.close();

    assertThat(folder.resolve("audit.jsonl")).isEmptyFile();
    assertThat(closing(JdbcConsumeStore.sqlite(folder.resolve("permits.db"))).unsettled("", 1))
        .isEmpty();
    assertOnlyTheFirstVersion(closing(Decider.builder().sqlite(folder.resolve("decider.db"))));
  }

  @Test
  void aPostgresStandbyFailsUntilItIsPromoted() throws Exception {
    PostgresServer primary = closing(PostgresServer.started());
    TcpForwarder name = closing(new TcpForwarder(primary));
    HikariDataSource pool = pool(name.url());
    JdbcConsumeStore store = closing(JdbcConsumeStore.postgres(pool));
    PermitVerifier verifier = closing(agent.verifier(store).build());
    Decider.builder().policies(PolicySet.parse(POLICIES)).postgres(pool).close();
    Decider decider = closing(Decider.builder().storedPolicies().postgres(pool));
    awaitResult("ok", verifier::checkStore, decider::checkDatabase);

    PostgresServer standby = closing(primary.laggingReplica());
    name.leadTo(standby);
    pool.getHikariPoolMXBean().softEvictConnections();
    awaitResult("read-only", verifier::checkStore, decider::checkDatabase);
    assertThatThrownBy(decider::killSwitch).hasMessageContaining("read-only");
    assertThatThrownBy(() -> Decider.builder().storedPolicies().postgres(pool))
        .hasMessageContaining("read-only");

    standby.promote();
    awaitResult("ok", verifier::checkStore, decider::checkDatabase);
    assertThat(store.unsettled("", 1)).isEmpty();
    assertOnlyTheFirstVersion(decider);
  }

  @Test
  void thePostgresChecksNeedFreeSpaceAnAnswerAndAKnownFormat() throws Exception {
    PostgresServer server = closing(PostgresServer.started());
    server.sql("ALTER DATABASE postgres SET log_temp_files = 0");
    HikariDataSource pool = pool(server.url());
    PermitVerifier verifier =
        closing(agent.verifier(closing(JdbcConsumeStore.postgres(pool))).build());
    Decider decider = closing(Decider.builder().policies(PolicySet.parse(POLICIES)).postgres(pool));
    for (Runnable check : List.<Runnable>of(verifier::checkStore, decider::checkDatabase)) {
      int logged = server.process().output().length();
      awaitResult("ok", check);
      assertThat(server.process().output().substring(logged)).contains("temporary file");
    }

    server.process().signal("STOP");
    awaitResult("did not answer within", verifier::checkStore, decider::checkDatabase);
    server.process().signal("CONT");
    awaitResult("ok", verifier::checkStore, decider::checkDatabase);

    server.sql("UPDATE boundpermit_store SET format_version = 99");
    server.sql("UPDATE boundpermit_decider SET format_version = 99");
    awaitResult("format version 99", verifier::checkStore, decider::checkDatabase);
  }

  @Test
  void redisFailsWhileItIsFullAReplicaOrNotDurable() throws IOException {
    RedisServer redis = closing(RedisServer.started());
    PermitVerifier verifier =
        closing(agent.verifier(closing(RedisConsumeStore.connect(redis.url()))).build());
    awaitResult("ok", verifier::checkStore);
    String stored = redis.command("HGETALL {boundpermit}:meta");

    redis.command("CONFIG SET maxmemory 1");
    awaitResult("OOM", verifier::checkStore);
    redis.command("CONFIG SET maxmemory 0");
    awaitResult("ok", verifier::checkStore);
    assertThat(redis.command("HGETALL {boundpermit}:meta")).isEqualTo(stored);

    redis.command("CONFIG SET appendfsync no");
    awaitResult("appendfsync always", verifier::checkStore);
    redis.command("CONFIG SET appendfsync always");

    RedisServer other = closing(RedisServer.started());
    redis.command("REPLICAOF " + other.url().replace("redis://", "").replace(':', ' '));
    awaitResult("READONLY", verifier::checkStore);
    redis.command("REPLICAOF NO ONE");
    awaitResult("ok", verifier::checkStore);
  }

  /** No request reaches a node that is not ready, so nothing else would purge. */
  @Test
  void aFullRedisRecoversByPurgingWhatIsDue() throws IOException {
    RedisServer redis = closing(RedisServer.started());
    RedisConsumeStore store =
        closing(RedisConsumeStore.builder().retention(Duration.ZERO).connect(redis.url()));
    Instant now = Instant.now();
    Reservation large = claim("large", now).subject("s".repeat(8_000_000)).build();
    assertThat(store.reserve(large)).isInstanceOf(ReserveResult.Granted.class);
    assertThat(store.complete(large.key(), Completion.effected("t-1", PAID))).isTrue();
    redis.command("CONFIG SET maxmemory 7000000");

    assertThatThrownBy(() -> store.checkWritable(now)).hasMessageContaining("OOM");
    awaitResult("ok", () -> store.checkWritable(now.plusSeconds(200)));
    assertThat(store.find(large.key())).isEmpty();
  }

  /** Returns "ok", or the message of what the check threw. */
  static String resultOf(Runnable check) {
    try {
      check.run();
      return "ok";
    } catch (RuntimeException e) {
      return Objects.toString(e.getMessage());
    }
  }

  private static void awaitResult(String words, Runnable... checks) {
    for (Runnable check : checks) {
      Polling.until(
          "a check says " + words,
          () ->
              words.equals("ok") ? resultOf(check).equals("ok") : resultOf(check).contains(words));
    }
  }

  private static void assertOnlyTheFirstVersion(Decider decider) {
    assertThat(LedgerVerifier.of(List.of()).verify(decider.ledger()))
        .satisfies(report -> assertThat(report.fault()).isEmpty())
        .satisfies(report -> assertThat(report.rows(report.assurance())).isOne());
  }

  private static String lastLine(ChildProcess node) throws IOException {
    return node.output().lines().filter(line -> line.contains(" | ")).reduce("", (a, b) -> b);
  }

  private void limitFileSize(ChildProcess node, String bytes) throws IOException {
    ChildProcess.start(folder, "prlimit", "--pid", node.id(), "--fsize=" + bytes + ':').result();
  }
}
