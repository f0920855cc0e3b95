package dev.boundpermit.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.boundpermit.core.Response;
import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.NeedsServers;
import dev.boundpermit.fixtures.PermitRequest;
import dev.boundpermit.fixtures.Polling;
import dev.boundpermit.fixtures.PostgresServer;
import dev.boundpermit.testkit.ClosingStoreContract;
import dev.boundpermit.verifier.Conclusion;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Repeat;
import dev.boundpermit.verifier.Reservations;
import dev.boundpermit.verifier.Verdict;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.ConsumeStoreException;
import dev.boundpermit.verifier.store.JdbcConsumeStore;
import dev.boundpermit.verifier.store.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * The contract, on a pool with the least helpful defaults, and what is particular to PostgreSQL.
 */
@NeedsServers
class PostgresStoreTest extends ClosingStoreContract {
  private static final Response PAID = Response.json(201, "{\"transfer\":\"t-1\"}");
  private static final Response FAILED = Response.json(500, "{}");
  private static PostgresServer server;

  private final Agent agent = new Agent();
  private PermitRequest order;
  private final HikariDataSource pool = new HikariDataSource();

  @BeforeAll
  static void startServer() throws IOException {
    server = PostgresServer.started();
  }

  @AfterAll
  static void stopServer() throws IOException {
    server.close();
  }

  @BeforeEach
  void empty() throws SQLException {
    server.sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public; CREATE TABLE transfer (id TEXT)");
    pool.setJdbcUrl(server.url() + "&options=-c%20synchronous_commit=off");
    pool.setAutoCommit(false);
    pool.setTransactionIsolation("TRANSACTION_REPEATABLE_READ");
  }

  @AfterEach
  void closePool() {
    pool.close();
  }

  @Override
  protected ConsumeStore newStore() {
    ConsumeStore store = JdbcConsumeStore.builder().retention(Duration.ZERO).postgres(pool);
    // A store takes no permit that is older than itself.
    order = agent.order();
    return store;
  }

  @Test
  void theTransferAndItsResultCommitTogether() throws SQLException {
    PermitVerifier verifier = agent.verifier(newStore()).build();
    Verified verified = (Verified) verifier.verify(order.request());
    Conclusion conclusion;
    try (Connection transaction = transfer()) {
      conclusion = verified.effected(transaction, "t-1", PAID);
      assertThat(server.sql("SELECT state FROM boundpermit_reservation")).isEqualTo("open");
      transaction.commit();
    }
    assertThat(((Repeat) verifier.verify(order.request())).response())
        .isEqualTo(conclusion.response());
    assertThat(verified.nothingDone(FAILED).response())
        .as("after a commit that seemed to fail")
        .isEqualTo(conclusion.response());
    assertThat(server.sql("SELECT count(*) FROM transfer")).isEqualTo("1");
  }

  @Test
  void whileTheStoreCannotSayWhetherItCommittedNothingIsSigned() throws SQLException {
    Verified verified = (Verified) agent.verifier(newStore()).build().verify(order.request());
    try (Connection transaction = transfer()) {
      verified.effected(transaction, "t-1", PAID);
      transaction.rollback();
    }
    pool.close();
    Response response = verified.effected("t-1", PAID).response();
    assertThat(response.status()).isEqualTo(503);
    assertThat(response.headers())
        .containsKey("Retry-After")
        .doesNotContainKey("AADP-Confirmation");
  }

  @ParameterizedTest
  @CsvSource({"true,EFFECT_UNKNOWN", "false,NOTHING_DONE"})
  void afterARollbackNothingIsConfirmedAsEffected(boolean claimsSuccess, Outcome due)
      throws SQLException {
    Verified verified = (Verified) agent.verifier(newStore()).build().verify(order.request());
    try (Connection transaction = transfer()) {
      verified.effected(transaction, "t-1", PAID);
      transaction.rollback();
    }
    assertThat(
            (claimsSuccess ? verified.effected("t-1", PAID) : verified.nothingDone(FAILED))
                .outcome())
        .isEqualTo(due);
    assertThat(server.sql("SELECT state FROM boundpermit_reservation")).isEqualTo(due.code());
  }

  @ParameterizedTest
  @CsvSource({
    "TRANSACTION_READ_COMMITTED,no longer open",
    "TRANSACTION_REPEATABLE_READ,could not serialize"
  })
  void afterAnOperatorTheTransactionFailsEvenIfTheExceptionIsSwallowed(
      String isolation, String message) throws SQLException {
    pool.setTransactionIsolation(isolation);
    ConsumeStore store = newStore();
    Verified verified = (Verified) agent.verifier(store).build().verify(order.request());
    try (Connection transaction = transfer()) {
      Reservations.in(store).unsettled().forEach(Reservations.in(store)::resolveAsNothingDone);
      assertThatThrownBy(() -> verified.effected(transaction, "t-1", PAID))
          .isInstanceOf(ConsumeStoreException.class)
          .hasMessageContaining(message);
      transaction.commit();
    }
    assertThat(server.sql("SELECT count(*) FROM transfer")).isEqualTo("0");
    try (Connection none = DriverManager.getConnection(server.url())) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> verified.effected(none, "t-1", PAID))
          .withMessageContaining("auto-commit");
    }
  }

  @Test
  void aReserveThatWaitsForAPurgeOfItsOwnIdIsNotGranted() throws Exception {
    PermitVerifier verifier =
        agent.verifier(newStore()).storeDeadline(Duration.ofMinutes(1)).build();
    ((Verified) verifier.verify(order.request())).effected("t-1", PAID);
    CompletableFuture<Verdict> replay;
    try (Connection purge = pool.getConnection();
        Statement statement = purge.createStatement()) {
      statement.execute(
          "UPDATE boundpermit_store SET purged_through = (SELECT expires_at FROM boundpermit_reservation); DELETE FROM boundpermit_reservation");
      replay = CompletableFuture.supplyAsync(() -> verifier.verify(order.request()));
      Polling.until(
          "the insert waits",
          () -> server.sql("SELECT count(*) FROM pg_locks WHERE NOT granted").equals("1"));
      purge.commit();
    }
    assertThat(replay.get()).asString().startsWith("refused at step 13 (expired)");
    assertThat(server.sql("SELECT count(*) FROM boundpermit_reservation")).isEqualTo("0");
  }

  @Test
  void aLockedTableLeavesThePermitUnused() throws SQLException {
    PermitVerifier verifier =
        agent.verifier(newStore()).storeDeadline(Duration.ofMinutes(1)).build();
    try (Connection other = pool.getConnection();
        Statement statement = other.createStatement()) {
      statement.execute("LOCK boundpermit_reservation");
      assertThat(verifier.verify(order.request()))
          .asString()
          .contains("consume-store", "lock timeout");
    }
    assertThat(verifier.verify(order.request())).isInstanceOf(Verified.class);
  }

  @Test
  void aTransactionThatCommittedIsKnownEvenAfterItsBodyWasDropped() throws SQLException {
    ConsumeStore store = JdbcConsumeStore.postgres(pool);
    Verified verified = (Verified) agent.verifier(store).build().verify(agent.order().request());
    try (Connection transaction = transfer()) {
      verified.effected(transaction, "t-1", PAID);
      transaction.commit();
    }
    assertThat(store.purge(Instant.now().plus(Duration.ofHours(1)))).isZero();
    assertThat(verified.nothingDone(FAILED).outcome()).isEqualTo(Outcome.EFFECTED);
  }

  @Test
  void nodesThatStartTogetherMakeOneStore() throws SQLException {
    Stream.generate(
            () -> CompletableFuture.supplyAsync(this::newStore, work -> new Thread(work).start()))
        .limit(6)
        .toList()
        .forEach(CompletableFuture::join);
    assertThat(server.sql("SELECT count(*) FROM boundpermit_store")).isEqualTo("1");
  }

  @Test
  void theShippedSqlAndItsPrivilegesAreEnough() throws Exception {
    JdbcConsumeStore.Builder migrated = JdbcConsumeStore.builder().createTables(false);
    assertThatThrownBy(() -> migrated.postgres(pool)).hasMessageContaining("tables are not there");
    server.sql(
        Files.readString(
            Path.of(
                "../../permit-verifier/src/main/resources/dev/boundpermit/verifier/store/postgresql-1.sql")));
    server.sql(
        Files.readString(
            Path.of(
                "../../permit-verifier/src/main/resources/dev/boundpermit/verifier/store/postgresql-2.sql")));
    server.sql(
        "CREATE ROLE api LOGIN; GRANT USAGE ON SCHEMA public TO api; GRANT SELECT, UPDATE ON boundpermit_store TO api; GRANT SELECT, UPDATE, INSERT, DELETE ON boundpermit_reservation TO api");
    PGSimpleDataSource limited = new PGSimpleDataSource();
    limited.setUrl(server.url().replace("user=test", "user=api"));
    try (JdbcConsumeStore store = migrated.postgres(limited)) {
      assertThat(
              ((Verified) agent.verifier(store).build().verify(agent.order().request()))
                  .effected("t-1", PAID)
                  .storeFailure())
          .isEmpty();
      assertThat(store.purge(Instant.now().plus(Duration.ofDays(2)))).isOne();
    }
  }

  @Test
  void itPurgesAsItReserves() throws SQLException {
    PermitVerifier verifier = agent.verifier(newStore()).build();
    ((Verified) verifier.verify(order.request())).effected("t-1", PAID);
    server.sql("UPDATE boundpermit_reservation SET keep_until = 1, expires_at = 1");
    for (int i = 0; i < 64; i++) {
      assertThat(verifier.verify(agent.order().request())).isInstanceOf(Verified.class);
    }
    assertThat(server.sql("SELECT purged_through FROM boundpermit_store")).isEqualTo("1");
  }

  @Test
  void aStoreOfALaterVersionIsLeftAlone() throws SQLException {
    PermitVerifier verifier = agent.verifier(newStore()).build();
    server.sql("UPDATE boundpermit_store SET format_version = 3");
    assertThat(verifier.verify(order.request())).asString().contains("format version 3");
    assertThatThrownBy(this::newStore).hasMessageContaining("format version 3");
    assertThat(server.sql("SELECT count(*) FROM boundpermit_reservation")).isEqualTo("0");
  }

  private Connection transfer() throws SQLException {
    Connection transaction = pool.getConnection();
    try (Statement statement = transaction.createStatement()) {
      statement.execute("INSERT INTO transfer VALUES ('t-1')");
    }
    return transaction;
  }
}
