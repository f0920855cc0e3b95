package dev.boundpermit.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.fixtures.NeedsServers;
import dev.boundpermit.fixtures.PgBouncer;
import dev.boundpermit.fixtures.Polling;
import dev.boundpermit.fixtures.PostgresServer;
import dev.boundpermit.fixtures.TcpForwarder;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.JdbcConsumeStore;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The store and the decider, on a user's own pool, in the ways in which PostgreSQL is run. */
@NeedsServers
@Tag("once")
class PostgresSetUpsTest extends StoreLossFixture {
  private PostgresServer server;

  @BeforeEach
  void start() throws IOException {
    server = closing(PostgresServer.started());
  }

  @Test
  void everyCallSucceedsBehindPgBouncerInTransactionMode() throws IOException {
    HikariDataSource pool = pool(closing(new PgBouncer(server)).url());
    ConsumeStore store = closing(JdbcConsumeStore.postgres(pool));
    Decider decider = decider(pool);
    Runnable calls =
        () -> {
          for (int i = 0; i < 25; i++) {
            pay(store);
            decide(decider);
          }
        };
    Stream.generate(() -> CompletableFuture.runAsync(calls, work -> new Thread(work).start()))
        .limit(4)
        .toList()
        .forEach(CompletableFuture::join);
    assertThat(store.purge(Instant.now().plus(Duration.ofDays(2)))).isEqualTo(100);
  }

  @Test
  void theDeciderLeavesAStandbyOnceTheNameLeadsToThePrimary() throws Exception {
    decide(decider(pool(server.url())));
    TcpForwarder name = closing(new TcpForwarder(server));
    HikariDataSource pool = pool(name.url());
    Decider decider = decider(pool);
    name.leadTo(closing(server.laggingReplica()));
    pool.getHikariPoolMXBean().softEvictConnections();
    assertThatThrownBy(() -> decide(decider)).hasMessageContaining("read-only");
    assertThatThrownBy(() -> decider.ledger().export(folder.resolve("ledger.jsonl")))
        .hasMessageContaining("read-only");
    name.leadTo(server);
    Polling.until(
        "it decides",
        () -> {
          decide(decider);
          return true;
        });
  }

  @Test
  void theDeciderWaitsOutAWriterThatFrozeInItsTurn() throws Exception {
    HikariDataSource pool = pool(server.url());
    Decider decider = decider(pool);
    try (Connection frozen = DriverManager.getConnection(server.url());
        Statement statement = frozen.createStatement()) {
      statement.execute(
          "BEGIN; SET LOCAL idle_in_transaction_session_timeout = '11s'; SELECT 1 FROM boundpermit_decider FOR UPDATE");
      decide(decider);
    }
  }

  @ParameterizedTest
  @CsvSource({"off,on", "local,on", "remote_write,on", "remote_apply,remote_apply"})
  void aCommitWaitsForTheStandbyWhateverTheDefault(String given, String used) throws Exception {
    server.sql("ALTER ROLE test SET synchronous_commit = " + given);
    HikariDataSource pool = pool(server.url());
    ConsumeStore store = closing(JdbcConsumeStore.postgres(pool));
    Decider decider = decider(pool);
    server.sql(
        """
        CREATE TABLE seen (name TEXT, setting TEXT);
        CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS
          'BEGIN INSERT INTO seen VALUES (TG_TABLE_NAME, current_setting(''synchronous_commit'')); RETURN NULL; END';
        CREATE TRIGGER note AFTER INSERT OR UPDATE ON boundpermit_reservation FOR EACH ROW EXECUTE FUNCTION note();
        CREATE TRIGGER note AFTER INSERT ON boundpermit_ledger FOR EACH ROW EXECUTE FUNCTION note()""");
    pay(store);
    decide(decider);
    assertThat(
            server.sql(
                "SELECT count(DISTINCT name) || string_agg(DISTINCT setting, ',') FROM seen"))
        .isEqualTo("2" + used);
  }

  @Test
  void theStoreWorksUnderAPublicationOfAllTables() throws Exception {
    server.sql("CREATE PUBLICATION everything FOR ALL TABLES");
    ConsumeStore store = closing(JdbcConsumeStore.postgres(pool(server.url())));
    pay(store);
    store.markRestored();
    assertThat(store.purge(Instant.now().plus(Duration.ofHours(1)))).isZero();
    assertThat(server.sql("SELECT body_dropped FROM boundpermit_reservation")).isEqualTo("t");
    assertThat(store.purge(Instant.now().plus(Duration.ofDays(2)))).isOne();
  }

  private Decider decider(HikariDataSource pool) {
    return closing(
        Decider.builder()
            .policies(PolicySet.parse("policies: [{action_type: look, tier: 0}]"))
            .postgres(pool));
  }

  private static void decide(Decider decider) {
    assertThat(decider.decide(Caller.named("agent-7"), ActionRequest.builder("look").build()))
        .isNotNull();
  }
}
