package dev.boundpermit.verifier.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.boundpermit.core.Response;
import dev.boundpermit.core.internal.sql.SqliteFile;
import dev.boundpermit.verifier.internal.store.DurableRecords;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SqliteStoreTest {
  private Path file;

  @BeforeEach
  void nameTheFile(@TempDir Path folder) {
    file = folder.resolve("permits.db");
  }

  /** The script is a dump of a released format. It is never edited: a new version gets its own. */
  @Test
  void aStoreOfVersionOneOpensWhole() throws Exception {
    sql(Files.readString(Path.of(getClass().getResource("version-1.sql").toURI())));
    try (JdbcConsumeStore store = JdbcConsumeStore.sqlite(file)) {
      Response response = TestReservations.PAID.response();
      assertThat(
              Stream.of("open", "effected", "nothing-done", "effect-unknown", "new")
                  .map(TestReservations::of)
                  .map(store::reserve))
          .containsExactly(
              TestReservations.OPEN,
              completed(TestReservations.PAID),
              completed(Completion.nothingDone(response)),
              completed(Completion.effectUnknown(response)),
              TestReservations.GRANTED);
      assertThat(store.reserve(TestReservations.at("old", TestReservations.NOW.minusSeconds(1000))))
          .isEqualTo(TestReservations.PURGED);
    }
  }

  @Test
  void aRecordSaysWhatItIsAboutAndOutlivesTheProcess() throws SQLException {
    try (JdbcConsumeStore store = JdbcConsumeStore.sqlite(file)) {
      TestReservations.settle(store, "a");
    }
    assertThat(
            query(
                "SELECT concat_ws(' ', issuer, permit_id, subject, action_type, action_digest, reserved_at, expires_at, keep_until, state) FROM boundpermit_reservation"))
        .isEqualTo("bank a agent pay digest 1790000000 1790000060 1790086400 effected");
    try (JdbcConsumeStore store = JdbcConsumeStore.sqlite(file)) {
      assertThat(store.purge(TestReservations.NOW.plus(Duration.ofDays(1)))).isZero();
      assertThat(store.purge(TestReservations.NOW.plus(Duration.ofDays(1)).plusSeconds(1))).isOne();
    }
    try (JdbcConsumeStore store = JdbcConsumeStore.sqlite(file)) {
      assertThat(store.reserve(TestReservations.of("a"))).isEqualTo(TestReservations.PURGED);
    }
  }

  @Test
  void itPurgesAFewWithEachReservationAndAllWhenAsked() throws SQLException {
    try (JdbcConsumeStore store = JdbcConsumeStore.sqlite(file)) {
      sql(
          """
          WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1200)
          INSERT INTO boundpermit_reservation SELECT i, '', '', '', '', '', '', '', '', 0, i, 0, 'effected', x'00', FALSE FROM n""");
      assertThat(store.reserve(TestReservations.of("a"))).isEqualTo(TestReservations.GRANTED);
      assertThat(store.purge(TestReservations.NOW)).isEqualTo(1192);
    }
    assertThat(query("SELECT purged_through FROM boundpermit_store")).isEqualTo("1200");
  }

  @Test
  void everyCommitIsSynced() {
    SqliteFile database =
        SqliteFile.open(
            file, Duration.ofMillis(1234), ConsumeStoreException::new, connection -> true);
    String settings =
        database.transaction(
            sql ->
                Stream.of("journal_mode", "synchronous", "fullfsync", "busy_timeout")
                    .map(name -> query(sql.connection(), "PRAGMA " + name))
                    .toList()
                    .toString());
    database.close();
    assertThat(settings).isEqualTo("[wal, 2, 1, 1234]");
  }

  @Test
  void aLaterFormatIsRefusedAndLeftAlone() throws SQLException {
    try (JdbcConsumeStore running = JdbcConsumeStore.sqlite(file)) {
      sql("UPDATE boundpermit_store SET format_version = 3");
      fails(() -> running.reserve(TestReservations.of("a")), "format version 3");
    }
    fails(() -> JdbcConsumeStore.sqlite(file), "format version 3");
    assertThat(file.resolveSibling("permits.db-wal"))
        .as("the log of a connection left open")
        .doesNotExist();
    sql("DELETE FROM boundpermit_store");
    fails(() -> JdbcConsumeStore.sqlite(file), "damaged");
  }

  @Test
  void aFailedTransactionLeavesNothingAndBlocksNoOther() throws SQLException {
    try (JdbcConsumeStore store = JdbcConsumeStore.sqlite(file)) {
      TestReservations.settle(store, "a");
      sql("UPDATE boundpermit_reservation SET completion = x'00'");
      assertThatThrownBy(() -> store.reserve(TestReservations.of("a")))
          .hasMessageContaining("damaged");
      assertThat(store.reserve(TestReservations.of("b"))).isEqualTo(TestReservations.GRANTED);
    }
  }

  @Test
  void aFileThatIsGoneOrForeignFailsClosed() throws IOException {
    try (JdbcConsumeStore store = JdbcConsumeStore.sqlite(file)) {
      Path moved = Files.move(file, file.resolveSibling("moved.db"));
      fails(() -> store.reserve(TestReservations.of("a")), "removed or replaced");
      Files.copy(moved, file);
      fails(() -> store.reserve(TestReservations.of("a")), "removed or replaced");
    }
    Path text =
        Files.writeString(file.resolveSibling("permits.db.txt"), "not a database ".repeat(100));
    fails(() -> JdbcConsumeStore.sqlite(text), "not a database");
    fails(() -> JdbcConsumeStore.sqlite(text.resolve("below")), "below");
  }

  @Test
  void aClosedStoreGrantsNothing() {
    JdbcConsumeStore store = JdbcConsumeStore.sqlite(file);
    store.close();
    fails(() -> store.reserve(TestReservations.of("a")), "closed");
    assertThat(CompletableFuture.runAsync(store::close)).succeedsWithin(Duration.ofMinutes(1));
  }

  @Test
  void anOddNameIsStillAFile() {
    Path odd = file.resolveSibling("a b%41?mode=memory#");
    JdbcConsumeStore.sqlite(odd).close();
    assertThat(odd).isNotEmptyFile();
  }

  @Test
  void aLockedFileFailsInTimeAndBurnsNothing() throws SQLException {
    try (JdbcConsumeStore store =
        JdbcConsumeStore.builder().timeout(Duration.ofMillis(1)).sqlite(file)) {
      try (Connection other = connect();
          Statement statement = other.createStatement()) {
        statement.execute("BEGIN IMMEDIATE");
        fails(() -> store.reserve(TestReservations.of("a")), "locked");
      }
      assertThat(store.reserve(TestReservations.of("a"))).isEqualTo(TestReservations.GRANTED);
    }
  }

  @Test
  void aThreadDoesNotWaitForeverForAnother() {
    SqliteFile database =
        SqliteFile.open(file, Duration.ofMillis(1), ConsumeStoreException::new, connection -> true);
    Throwable failure =
        database.transaction(
            connection ->
                CompletableFuture.supplyAsync(
                        () -> catchThrowable(() -> database.transaction(inner -> true)))
                    .join());
    database.close();
    assertThat(failure).hasMessageContaining("other threads kept it busy");
  }

  @Test
  void anInterruptedThreadStillStoresItsResult() {
    try (JdbcConsumeStore store = JdbcConsumeStore.sqlite(file)) {
      Thread.currentThread().interrupt();
      TestReservations.settle(store, "a");
      assertThat(Thread.interrupted()).isTrue();
    }
  }

  @Test
  void aDamagedRecordFailsNoOtherCallOfItsBatch() throws SQLException {
    try (JdbcConsumeStore store = JdbcConsumeStore.sqlite(file);
        Connection other = connect();
        Statement statement = other.createStatement()) {
      TestReservations.settle(store, "damaged");
      statement.execute("UPDATE boundpermit_reservation SET completion = x'00'");
      statement.execute("BEGIN IMMEDIATE");
      var before = store.queueReserve(TestReservations.of("a"));
      var damaged = store.queueReserve(TestReservations.of("damaged"));
      statement.execute("COMMIT");

      assertThat(before.join()).isEmpty();
      assertThat(damaged.join()).isEmpty();
      assertThat(store.reserve(TestReservations.of("a"))).isEqualTo(TestReservations.GRANTED);
      assertThatThrownBy(() -> store.reserve(TestReservations.of("damaged")))
          .hasMessageContaining("damaged");
    }
  }

  @Test
  void aResultThatCouldNotShareABatchIsStillStoredOnce() throws Exception {
    try (JdbcConsumeStore store = JdbcConsumeStore.sqlite(file)) {
      String key = TestReservations.of("a").key();
      assertThat(store.reserve(TestReservations.of("a"))).isEqualTo(TestReservations.GRANTED);
      List<CompletableFuture<Optional<Boolean>>> queued = new ArrayList<>();
      sql(
          "CREATE TRIGGER refuse BEFORE UPDATE ON boundpermit_reservation WHEN old.permit_id = 'b'"
              + " BEGIN SELECT RAISE(ABORT, 'refused'); END");
      assertThat(store.reserve(TestReservations.of("b"))).isEqualTo(TestReservations.GRANTED);
      try (Connection other = connect();
          Statement statement = other.createStatement()) {
        statement.execute("BEGIN IMMEDIATE");
        queued.add(store.queueComplete(key, TestReservations.PAID));
        queued.add(store.queueComplete(TestReservations.of("b").key(), TestReservations.PAID));
        statement.execute("COMMIT");
      }

      assertThat(queued).allMatch(answer -> answer.join().isEmpty());
      assertThatThrownBy(
              () -> store.complete(TestReservations.of("b").key(), TestReservations.PAID))
          .hasMessageContaining("refused");
      assertThat(store.complete(key, TestReservations.PAID)).isTrue();
    }
  }

  @Test
  void theCallsThatAreMadeAloneAnswerAsThoseInABatchDo() {
    SqliteConsumeDatabase database =
        new SqliteConsumeDatabase(
            file, Duration.ofSeconds(5), new SchemaSetup(true, false, Clock.systemUTC()));
    try {
      Reservation reservation = TestReservations.of("a");
      long never = Long.MAX_VALUE;
      var conditions =
          new DurableRecords.Conditions(never, never, never, DurableRecords.LastGrant.NONE);

      assertThat(database.reserve(reservation, never, conditions))
          .contains(TestReservations.GRANTED);
      assertThat(database.complete(reservation.key(), TestReservations.PAID)).isTrue();
      assertThat(database.complete(reservation.key(), TestReservations.PAID)).isFalse();
    } finally {
      database.close();
    }
  }

  @Test
  void aPurgeInABatchCountsForTheCallsAfterIt() throws Exception {
    try (JdbcConsumeStore store = JdbcConsumeStore.builder().retention(Duration.ZERO).sqlite(file);
        Connection other = connect();
        Statement statement = other.createStatement()) {
      TestReservations.settle(store, "used");
      statement.execute("BEGIN IMMEDIATE");
      var before = store.queueReserve(TestReservations.of("before"));
      var purging =
          store.queueReserve(TestReservations.at("later", TestReservations.NOW.plusSeconds(1000)));
      var again = store.queueReserve(TestReservations.of("used"));
      statement.execute("COMMIT");

      assertThat(List.of(before.join(), purging.join()))
          .containsOnly(Optional.of(TestReservations.GRANTED));
      assertThat(again.join()).contains(TestReservations.PURGED);
    }
  }

  @Test
  void wrongSettingsAreRefused() {
    JdbcConsumeStore.Builder builder = JdbcConsumeStore.builder().timeout(Duration.ofHours(1));
    assertThatIllegalArgumentException().isThrownBy(() -> builder.timeout(Duration.ZERO));
    assertThatIllegalArgumentException().isThrownBy(() -> builder.timeout(Duration.ofMinutes(61)));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> builder.retention(Duration.ofSeconds(-1)));
  }

  private static ReserveResult completed(Completion completion) {
    return new ReserveResult.Completed("f", completion);
  }

  private void fails(Supplier<?> use, String cause) {
    assertThatThrownBy(use::get)
        .isInstanceOf(ConsumeStoreException.class)
        .hasMessageStartingWith(file.toString())
        .hasMessageContaining(cause);
  }

  private Connection connect() throws SQLException {
    return DriverManager.getConnection("jdbc:sqlite:" + file);
  }

  private void sql(String script) throws SQLException {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      statement.executeUpdate(script);
    }
  }

  private String query(String sql) throws SQLException {
    try (Connection connection = connect()) {
      return query(connection, sql);
    }
  }

  private static String query(Connection connection, String sql) {
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(sql)) {
      assertThat(row.next()).isTrue();
      return row.getString(1);
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
  }
}
