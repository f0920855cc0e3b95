package dev.boundpermit.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.boundpermit.core.Response;
import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.MySqlServer;
import dev.boundpermit.fixtures.NeedsServers;
import dev.boundpermit.fixtures.PermitRequest;
import dev.boundpermit.fixtures.Polling;
import dev.boundpermit.testkit.ClosingStoreContract;
import dev.boundpermit.verifier.Conclusion;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Repeat;
import dev.boundpermit.verifier.Reservations;
import dev.boundpermit.verifier.SizeLimits;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.store.Completion;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.ConsumeStoreException;
import dev.boundpermit.verifier.store.JdbcConsumeStore;
import dev.boundpermit.verifier.store.Outcome;
import dev.boundpermit.verifier.store.Reservation;
import dev.boundpermit.verifier.store.ReserveResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The contract, on a pool with the least helpful defaults, and what is particular to MySQL. */
@NeedsServers
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class MySqlStoreTests extends ClosingStoreContract {
  private static final Response PAID = Response.json(201, "{\"transfer\":\"t-1\"}");
  private static final Response FAILED = Response.json(500, "{}");
  private static final Path SCRIPT =
      Path.of(
          "../../permit-verifier/src/main/resources/dev/boundpermit/verifier/store/mysql-2.sql");
  private static final String SESSION =
      "concat_ws(' ', @@autocommit, @@wait_timeout, @@lock_wait_timeout, @@innodb_lock_wait_timeout, @@time_zone, connection_id())";

  private final Agent agent = new Agent();
  private final List<JdbcConsumeStore> stores = new CopyOnWriteArrayList<>();
  MySqlServer server;
  private HikariDataSource pool;

  /** Returns the URL for the driver under test, with its settings. */
  abstract String url(MySqlServer server);

  @BeforeAll
  void startServer() throws IOException, SQLException {
    server =
        MySqlServer.started(
            "--max-allowed-packet=1M",
            "--default-storage-engine=MyISAM",
            "--character-set-server=latin1",
            "--default-time-zone=+09:00");
    server.sql("SET GLOBAL sql_mode = 'ANSI_QUOTES,NO_BACKSLASH_ESCAPES,PIPES_AS_CONCAT'");
  }

  @AfterAll
  void stopServer() throws IOException {
    server.close();
  }

  @BeforeEach
  void empty() throws SQLException {
    server.sql(
        "DROP DATABASE shop; CREATE DATABASE shop; CREATE TABLE shop.transfer (id VARCHAR(9) PRIMARY KEY) ENGINE = InnoDB");
    pool = new HikariDataSource();
    pool.setJdbcUrl(url(server));
    pool.setAutoCommit(false);
    pool.setTransactionIsolation("TRANSACTION_REPEATABLE_READ");
    pool.setConnectionInitSql(
        "SET sql_safe_updates = ON"
            + (server.isMariaDb()
                ? ", sql_mode = concat(@@sql_mode, ',EMPTY_STRING_IS_NULL')"
                : ""));
  }

  @AfterEach
  void closePool() {
    stores.forEach(JdbcConsumeStore::close);
    stores.clear();
    pool.close();
  }

  @Override
  protected ConsumeStore newStore() {
    return open(JdbcConsumeStore.builder().retention(Duration.ZERO));
  }

  @ParameterizedTest
  @ValueSource(strings = {"READ_UNCOMMITTED", "READ_COMMITTED", "REPEATABLE_READ", "SERIALIZABLE"})
  void theTransferAndItsResultCommitTogether(String isolation) throws SQLException {
    pool.setTransactionIsolation("TRANSACTION_" + isolation);
    PermitVerifier verifier = verifier(newStore());
    PermitRequest order = agent.order();
    Verified verified = (Verified) verifier.verify(order.request());

    Conclusion conclusion;
    try (Connection transaction = transfer()) {
      conclusion = verified.effected(transaction, "t-1", PAID);
      assertThat(verifier.verify(order.request())).asString().contains("is not completed");
      assertThat(
              ((Verified) verifier.verify(agent.order().request()))
                  .effected("t-2", PAID)
                  .storeFailure())
          .isEmpty();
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
  void afterARollbackNothingIsConfirmedAsEffected() throws SQLException {
    Verified verified = verified(newStore());
    try (Connection transaction = transfer()) {
      verified.effected(transaction, "t-1", PAID);
      transaction.rollback();
    }

    assertThat(verified.effected("t-1", PAID).outcome()).isEqualTo(Outcome.EFFECT_UNKNOWN);
    assertThat(server.sql("SELECT state FROM boundpermit_reservation")).isEqualTo("effect-unknown");
  }

  @Test
  void afterAnOperatorNothingCommitsEvenIfTheExceptionIsSwallowed() throws SQLException {
    ConsumeStore store = newStore();
    Verified verified = verified(store);

    try (Connection transaction = transfer()) {
      run(transaction, "SELECT * FROM boundpermit_reservation");
      Reservations.in(store).unsettled().forEach(Reservations.in(store)::resolveAsNothingDone);
      assertThatThrownBy(() -> verified.effected(transaction, "t-1", PAID))
          .isInstanceOf(ConsumeStoreException.class)
          .hasMessageContaining("no longer open");
      assertThatThrownBy(() -> run(transaction, "INSERT INTO transfer VALUES ('t-2')"))
          .hasMessageContaining("READ ONLY");
      transaction.commit();

      assertThat(server.sql("SELECT count(*) FROM transfer")).isEqualTo("0");
      run(transaction, "INSERT INTO transfer VALUES ('next')");
    }
    try (Connection none = DriverManager.getConnection(server.url())) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> verified.effected(none, "t-1", PAID))
          .withMessageContaining("auto-commit");
    }
  }

  @Test
  void aCompletionThatTheServerRefusesFailsTheTransactionToo() throws SQLException {
    Verified verified = verified(newStore());

    try (Connection other = holding("SELECT * FROM boundpermit_reservation FOR UPDATE");
        Connection transaction = transfer()) {
      run(transaction, "SET innodb_lock_wait_timeout = 1");
      assertThatThrownBy(() -> verified.effected(transaction, "t-1", PAID))
          .hasMessageContaining("Lock wait timeout");
      transaction.commit();
      other.rollback();
    }

    assertThat(server.sql("SELECT count(*) FROM transfer")).isEqualTo("0");
  }

  @ParameterizedTest
  @ValueSource(strings = {"REPEATABLE_READ", "SERIALIZABLE"})
  void aPurgeNeitherWaitsForAnOpenTransactionNorHoldsUpARequest(String isolation)
      throws SQLException {
    pool.setTransactionIsolation("TRANSACTION_" + isolation);
    ConsumeStore store = newStore();
    verified(store).effected("t-0", PAID);
    verified(store).effected("t-0", PAID);
    verified(store).effectUnknown(FAILED);
    Verified verified = verified(store);

    try (Connection transaction = transfer()) {
      verified.effected(transaction, "t-1", PAID);
      assertThat(store.purge(Instant.now().plus(Duration.ofDays(1)))).isEqualTo(2);
    }
    server.sql("UPDATE boundpermit_store SET purged_through = 0");
    try (Connection purge = holding("SELECT * FROM boundpermit_store FOR UPDATE")) {
      assertThat(verified(store).effected("t-2", PAID).storeFailure()).isEmpty();
      purge.rollback();
    }
  }

  @Test
  void aReserveWhoseIdIsUsedAndPurgedWhileItWaitsIsNotGranted() throws Exception {
    ConsumeStore store = newStore();
    Reservation replay = StoreLossFixture.issuedIn(0);

    CompletableFuture<ReserveResult> answer;
    try (Connection other = holding(insertOf(replay))) {
      answer = reserveAndWait(store, replay, 1).get(0);
      run(other, "DELETE FROM boundpermit_reservation");
      run(
          other,
          "UPDATE boundpermit_store SET purged_through = " + replay.expiresAt().getEpochSecond());
      other.commit();
    }

    assertThat(answer.get()).isInstanceOf(ReserveResult.Purged.class);
    assertThat(server.sql("SELECT count(*) FROM boundpermit_reservation")).isEqualTo("0");
  }

  /** InnoDB deadlocks when several inserts wait for one that is rolled back. */
  @Test
  void aDeadlockBetweenReservesIsNoFailure() throws Exception {
    ConsumeStore store = newStore();
    Reservation reservation = StoreLossFixture.issuedIn(0);

    List<CompletableFuture<ReserveResult>> answers;
    try (Connection first = holding(insertOf(reservation))) {
      answers = reserveAndWait(store, reservation, 3);
      first.rollback();
    }

    ReserveResult open = new ReserveResult.Open("f");
    assertThat(answers)
        .map(CompletableFuture::join)
        .containsExactlyInAnyOrder(new ReserveResult.Granted(), open, open);
  }

  @Test
  void reservesCompletionsAndPurgesThatRaceAllSucceed() throws SQLException {
    ConsumeStore store = newStore();
    Instant now = Instant.now();
    AtomicLong ids = new AtomicLong();
    AtomicLong granted = new AtomicLong();
    AtomicLong purged = new AtomicLong();

    together(
        4,
        () -> {
          for (int i = 0; i < 40; i++) {
            long id = ids.incrementAndGet();
            Reservation next =
                StoreLossFixture.claim("id " + id, now).expiresAt(now.plusSeconds(id)).build();
            if (store.reserve(next) instanceof ReserveResult.Granted) {
              granted.incrementAndGet();
              assertThat(store.complete(next.key(), Completion.effected("t-1", PAID))).isTrue();
            }
            purged.addAndGet(store.purge(now.plus(Duration.ofDays(1))));
            store.checkWritable(now);
          }
          return true;
        });

    assertThat(purged.get() + store.purge(now.plus(Duration.ofDays(1))))
        .isPositive()
        .isEqualTo(granted.get());
    assertThat(server.sql("SELECT count(*) FROM boundpermit_reservation")).isEqualTo("0");
  }

  @Test
  void theBodyOfAResolutionIsDroppedToo() {
    ConsumeStore store = open(JdbcConsumeStore.builder());
    Reservation open = StoreLossFixture.issuedIn(0);
    assertThat(store.reserve(open)).isInstanceOf(ReserveResult.Granted.class);
    assertThat(store.resolve(open.key(), Completion.effected("t-1", PAID), Instant.now())).isTrue();

    assertThat(store.purge(open.keepUntil().plusSeconds(1))).isZero();

    assertThat(store.find(open.key()).orElseThrow().completion().orElseThrow().bodyOmitted())
        .isTrue();
  }

  @Test
  void aLockedTableLeavesThePermitUnused() throws SQLException {
    PermitVerifier verifier = verifier(newStore());
    PermitRequest order = agent.order();

    try (Connection other = holding("LOCK TABLES boundpermit_reservation WRITE")) {
      assertThat(verifier.verify(order.request()))
          .asString()
          .contains("consume-store", "Lock wait timeout");
      run(other, "UNLOCK TABLES");
    }

    assertThat(verifier.verify(order.request())).isInstanceOf(Verified.class);
  }

  @Test
  void aResponseThatNoPacketHoldsIsStoredWithoutItsBody() throws SQLException {
    ConsumeStore store = newStore();
    PermitVerifier verifier =
        agent
            .verifier(store)
            .storeDeadline(Duration.ofMinutes(1))
            .sizeLimits(SizeLimits.defaults().withStoredResponseBytes(4_000_000))
            .build();
    PermitRequest order = agent.order();
    Verified verified = (Verified) verifier.verify(order.request());

    try (Connection transaction = transfer()) {
      verified.effected(transaction, "t-1", Response.of(201, new byte[2_000_000]));
      transaction.commit();
    }

    assertThat(verified.nothingDone(FAILED).outcome()).isEqualTo(Outcome.EFFECTED);
    assertThat(((Repeat) verifier.verify(order.request())).completion().bodyOmitted()).isTrue();
  }

  @Test
  void aConnectionGoesBackToThePoolAsItCame() throws SQLException {
    pool.setMaximumPoolSize(1);
    pool.setTransactionIsolation("TRANSACTION_SERIALIZABLE");
    pool.setConnectionInitSql("SET completion_type = 'CHAIN'");
    String before = session();

    verified(newStore()).effected("t-1", PAID);

    assertThat(session()).isEqualTo(before);
  }

  @Test
  void aStoreIsCreatedThoughAutoCommitIsOffWithoutTheDriversKnowledge() throws SQLException {
    pool.setAutoCommit(true);
    pool.setConnectionInitSql("SET autocommit = 0");

    assertThat(verified(newStore()).effected("t-1", PAID).storeFailure()).isEmpty();
    assertThat(server.sql("SELECT state FROM boundpermit_reservation")).isEqualTo("effected");
  }

  @Test
  void nodesThatStartTogetherMakeOneStore() throws SQLException {
    together(6, this::newStore);

    assertThat(server.sql("SELECT count(*) FROM boundpermit_store WHERE loss IS NULL"))
        .isEqualTo("1");
  }

  @Test
  void aCreationThatStoppedHalfWayIsFinishedButADamagedStoreIsNot() throws Exception {
    server.sql(Files.readString(SCRIPT).split(";\n", 0)[0]);
    verified(newStore());

    server.sql("DROP TABLE boundpermit_store");
    assertThatThrownBy(this::newStore).hasMessageContaining("damaged");
    server.sql(Files.readString(SCRIPT) + "DROP TABLE boundpermit_reservation");
    assertThatThrownBy(this::newStore).hasMessageContaining("damaged");
  }

  @Test
  void theShippedSqlAndItsPrivilegesAreEnough() throws Exception {
    JdbcConsumeStore.Builder migrated = JdbcConsumeStore.builder().createTables(false);
    assertThatThrownBy(() -> open(migrated)).hasMessageContaining("tables are not there");
    assertThatThrownBy(() -> open(JdbcConsumeStore.builder().forOperator(true)))
        .hasMessageContaining("tables are not there");
    server.sql(Files.readString(SCRIPT));
    server.sql(
        "CREATE USER api@localhost; GRANT SELECT, UPDATE ON boundpermit_store TO api@localhost; GRANT SELECT, UPDATE, INSERT, DELETE ON boundpermit_reservation TO api@localhost");
    pool.close();
    pool = new HikariDataSource();
    pool.setJdbcUrl(url(server).replace("user=root", "user=api"));

    ConsumeStore store = open(migrated);

    store.checkWritable(Instant.now());
    assertThat(verified(store).effected("t-1", PAID).storeFailure()).isEmpty();
    assertThat(store.purge(Instant.now().plus(Duration.ofDays(2)))).isOne();
    assertThat(server.sql("SELECT history FROM boundpermit_store"))
        .matches("server=.* table=InnoDB/[1-9]\\d+");
  }

  @Test
  void itPurgesAsItReserves() throws SQLException {
    ConsumeStore store = newStore();
    verified(store).effected("t-1", PAID);
    server.sql("UPDATE boundpermit_reservation SET keep_until = 1, expires_at = 1");

    for (int i = 0; i < 16; i++) {
      assertThat(store.reserve(StoreLossFixture.issuedIn(0)))
          .isInstanceOf(ReserveResult.Granted.class);
    }

    assertThat(server.sql("SELECT purged_through FROM boundpermit_store")).isEqualTo("1");
  }

  @Test
  void aStoreOfALaterVersionIsLeftAlone() throws SQLException {
    ConsumeStore store = newStore();
    Verified running = verified(store);
    server.sql("UPDATE boundpermit_store SET format_version = 3");
    try (Connection transaction = transfer()) {
      assertThatThrownBy(() -> running.effected(transaction, "t-1", PAID))
          .hasMessageContaining("format version 3");
    }

    assertThat(verifier(store).verify(agent.order().request()))
        .asString()
        .contains("format version 3");
    assertThatThrownBy(() -> store.checkWritable(Instant.now()))
        .hasMessageContaining("format version 3");
    assertThatThrownBy(this::newStore).hasMessageContaining("format version 3");
    assertThat(server.sql("SELECT group_concat(state) FROM boundpermit_reservation"))
        .isEqualTo("open");
  }

  @ParameterizedTest
  @CsvSource({
    "innodb_flush_log_at_trx_commit,0",
    "innodb_flush_log_at_trx_commit,2",
    "sync_binlog,0",
    "sync_binlog,100"
  })
  void whileCommitsAreNotDurableNoPermitIsGrantedAndResultsAreStillStored(String setting, int value)
      throws SQLException {
    ConsumeStore store = newStore();
    Verified running = verified(store);
    PermitRequest order = agent.order();
    String cause = setting + " is " + value;

    server.sql("SET GLOBAL " + setting + " = " + value);
    try {
      assertThatThrownBy(this::newStore).hasMessageContaining(cause);
      assertThatThrownBy(() -> store.checkWritable(Instant.now())).hasMessageContaining(cause);
      assertThat(verifier(store).verify(order.request()))
          .asString()
          .contains("consume-store", cause);
      assertThat(running.effected("t-1", PAID).storeFailure()).isEmpty();
    } finally {
      server.sql("SET GLOBAL " + setting + " = 1");
    }

    assertThat(verifier(store).verify(order.request())).isInstanceOf(Verified.class);
  }

  @Test
  void aReadOnlyServerIsNotBelievedThoughItLetsRootWrite() throws SQLException {
    ConsumeStore store = newStore();
    Reservation reservation = StoreLossFixture.issuedIn(0);

    server.sql("SET GLOBAL read_only = ON");
    try {
      assertThatThrownBy(() -> store.reserve(reservation)).hasMessageContaining("read-only");
      assertThatThrownBy(() -> store.find("")).hasMessageContaining("read-only");
      assertThatThrownBy(() -> store.checkWritable(Instant.now()))
          .hasMessageContaining("read-only");
      assertThat(open(JdbcConsumeStore.builder().forOperator(true)).unsettled("", 1)).isEmpty();
    } finally {
      server.sql("SET GLOBAL read_only = OFF");
    }

    assertThat(store.reserve(reservation)).isInstanceOf(ReserveResult.Granted.class);
  }

  @Test
  void aTableWithoutTransactionsIsRefused() throws SQLException {
    ConsumeStore store = newStore();
    server.sql("ALTER TABLE boundpermit_reservation ENGINE = MyISAM");

    assertThatThrownBy(() -> store.reserve(StoreLossFixture.issuedIn(62)))
        .hasMessageContaining("storage engine MyISAM");
    assertThatThrownBy(this::newStore).hasMessageContaining("storage engine MyISAM");
  }

  @Test
  void aBinaryLogOfStatementsIsRefused() {
    pool.setConnectionInitSql("SET binlog_format = 'STATEMENT'");

    assertThatThrownBy(this::newStore).hasMessageContaining("binlog_format is STATEMENT");
  }

  @Test
  void aPacketLimitBelowOneMebibyteIsRefused() throws SQLException {
    server.sql("SET GLOBAL max_allowed_packet = 1047552");
    try {
      assertThatThrownBy(this::newStore).hasMessageContaining("max_allowed_packet");
    } finally {
      server.sql("SET GLOBAL max_allowed_packet = 1048576");
    }
    assertThat(server.sql("SHOW TABLES LIKE 'boundpermit%'")).isEmpty();
  }

  private ConsumeStore open(JdbcConsumeStore.Builder settings) {
    JdbcConsumeStore store = settings.mysql(pool);
    stores.add(store);
    return store;
  }

  private PermitVerifier verifier(ConsumeStore store) {
    return agent.verifier(store).storeDeadline(Duration.ofMinutes(1)).build();
  }

  private Verified verified(ConsumeStore store) {
    return (Verified) verifier(store).verify(agent.order().request());
  }

  private Connection transfer() throws SQLException {
    Connection transaction = pool.getConnection();
    run(transaction, "INSERT INTO transfer VALUES ('t-1')");
    return transaction;
  }

  /** Returns another client's transaction, which has run this statement. */
  private Connection holding(String sql) throws SQLException {
    Connection other = DriverManager.getConnection(server.url());
    other.setAutoCommit(false);
    run(other, sql);
    return other;
  }

  private List<CompletableFuture<ReserveResult>> reserveAndWait(
      ConsumeStore store, Reservation reservation, int callers) {
    List<CompletableFuture<ReserveResult>> answers =
        inThreads(callers, () -> reserveHoweverLong(store, reservation));
    Polling.until(
        "the inserts wait",
        () ->
            server
                .sql(
                    "SHOW GLOBAL STATUS WHERE Variable_name = 'Innodb_row_lock_current_waits' AND Value = "
                        + callers)
                .startsWith("Innodb"));
    return answers;
  }

  /**
   * The store waits for a lock for one second, which a busy machine may need for the test's step.
   */
  private static ReserveResult reserveHoweverLong(ConsumeStore store, Reservation reservation) {
    while (true) {
      try {
        return store.reserve(reservation);
      } catch (ConsumeStoreException e) {
        assertThat(e).hasMessageContaining("Lock wait timeout");
      }
    }
  }

  private String session() throws SQLException {
    try (Connection connection = pool.getConnection();
        Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery("SELECT " + SESSION)) {
      row.next();
      return row.getString(1)
          + ' '
          + connection.getTransactionIsolation()
          + ' '
          + connection.getNetworkTimeout();
    }
  }

  private static String insertOf(Reservation reservation) {
    return """
        INSERT INTO boundpermit_reservation (id_hash, fingerprint, issuer, permit_id, subject, action_type, action_digest,
          attempt, evidence, reserved_at, expires_at, keep_until, state) VALUES ('%s', 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 'open')"""
        .formatted(reservation.key());
  }

  private static void together(int threads, Supplier<?> work) {
    inThreads(threads, work).forEach(CompletableFuture::join);
  }

  private static <T> List<CompletableFuture<T>> inThreads(int threads, Supplier<T> work) {
    return Stream.generate(
            () -> CompletableFuture.supplyAsync(work, task -> new Thread(task).start()))
        .limit(threads)
        .toList();
  }

  private static void run(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }
}
