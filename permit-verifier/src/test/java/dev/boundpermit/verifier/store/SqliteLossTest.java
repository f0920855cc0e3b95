package dev.boundpermit.verifier.store;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.verifier.testing.Await;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each sign by which a store in SQLite knows that it may lack a permit that was used. */
class SqliteLossTest {
  private static final Duration SKEW = Duration.ofSeconds(30);

  private final Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
  private final Clock clock = Clock.fixed(now, ZoneOffset.UTC);

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aBackupInPlaceOfTheFileIsSeenAtTheNextStartAndMarkedOnce(boolean wasQueued)
      throws Exception {
    open().close();
    Files.copy(file(), folder.resolve("backup"));
    try (JdbcConsumeStore store = open()) {
      assertThat(wasQueued ? store.reserve(issued("used", 0)) : reserveAlone(store, "used"))
          .isEqualTo(TestReservations.GRANTED);
    }
    Files.copy(folder.resolve("backup"), file(), REPLACE_EXISTING);

    try (JdbcConsumeStore store = open()) {
      assertThat(store.reserve(issued("used", 0))).asString().contains("was gone");
    }
    assertThat(folder.resolve("permits.db-last")).isEmptyFile();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aRunningStoreSeesThatItsLastRecordIsGoneAndTellsLaterStarts(boolean wasQueued)
      throws Exception {
    try (JdbcConsumeStore store = open()) {
      assertThat(wasQueued ? store.reserve(issued("used", 0)) : reserveAlone(store, "used"))
          .isEqualTo(TestReservations.GRANTED);
      sql("DELETE FROM boundpermit_reservation");

      assertThat(store.reserve(issued("used", 0))).asString().contains("was gone");
      assertThat(folder.resolve("permits.db-last")).isEmptyFile();
    }
    try (JdbcConsumeStore store = open()) {
      assertThat(store.reserve(issued("used", 0))).asString().contains("was gone");
    }
  }

  @Test
  void aHealthCheckMarksALossToo() throws Exception {
    try (JdbcConsumeStore store = open()) {
      assertThat(store.reserve(issued("used", 0))).isEqualTo(TestReservations.GRANTED);
      sql("DELETE FROM boundpermit_reservation");
      store.checkWritable(now);

      assertThat(folder.resolve("permits.db-last")).isEmptyFile();
    }
  }

  @Test
  void aFileWithoutTheOneBesideItIsALossButARestartOrATornLineIsNone() throws Exception {
    Path beside = folder.resolve("permits.db-last");
    for (String id : List.of("first", "after a restart", "after a torn line")) {
      try (JdbcConsumeStore store = open()) {
        assertThat(store.reserve(issued(id, 0))).isEqualTo(TestReservations.GRANTED);
      }
      if (id.equals("after a restart")) {
        Files.writeString(beside, "1 0" + Files.readString(beside).substring(2));
      }
    }
    Files.delete(beside);

    try (JdbcConsumeStore store = open()) {
      assertThat(store.reserve(issued("last", 0))).asString().contains("without permits.db-last");
    }
  }

  @Test
  void aNewStoreTakesNoOlderPermitUnlessItIsVouchedForAsTheFirst() {
    JdbcConsumeStore.Builder first = JdbcConsumeStore.builder().clock(clock).assumeFirstStart(true);
    try (JdbcConsumeStore store = open()) {
      assertThat(store.reserve(issued("a", -1)))
          .asString()
          .contains("accepts permits issued from " + now);
    }
    try (JdbcConsumeStore reopened = first.sqlite(file());
        JdbcConsumeStore created = first.sqlite(folder.resolve("first.db"))) {
      assertThat(reopened.reserve(issued("a", -1))).isInstanceOf(ReserveResult.MaybeLost.class);
      assertThat(created.reserve(issued("a", -1))).isEqualTo(TestReservations.GRANTED);
    }
  }

  @Test
  void anIssuerWhoseClockRunsAheadOfANewStoreIsHeldToTheSkewForGood() {
    try (JdbcConsumeStore store = open()) {
      assertThat(store.reserve(issued("a", 1))).isEqualTo(TestReservations.GRANTED);
      assertThat(store.reserve(issued("b", 2)))
          .asString()
          .contains("run ahead", "issued from " + now.plusSeconds(31));
      assertThat(store.reserve(issued("c", 0)))
          .asString()
          .contains("issued from " + now.plusSeconds(31));
      assertThat(store.reserve(issued("d", 31))).isEqualTo(TestReservations.GRANTED);
    }
  }

  /** A trigger makes the batch fail once, so that the call is made again alone. */
  private ReserveResult reserveAlone(JdbcConsumeStore store, String id) throws SQLException {
    sql(
        "CREATE TRIGGER once BEFORE INSERT ON boundpermit_reservation WHEN new.permit_id = 'bad'"
            + " BEGIN SELECT RAISE(ABORT, 'refused'); END");
    try (Connection other = connect();
        Statement statement = other.createStatement()) {
      statement.execute("BEGIN IMMEDIATE");
      var unused = store.queueReserve(issued("bad", 0));
      FutureTask<ReserveResult> result = new FutureTask<>(() -> store.reserve(issued(id, 0)));
      Thread caller = new Thread(result);
      caller.start();
      Await.eventually(() -> caller.getState() == Thread.State.TIMED_WAITING);
      statement.execute("COMMIT");
      return result.get();
    } catch (InterruptedException | ExecutionException e) {
      throw new AssertionError(e);
    }
  }

  private Reservation issued(String id, long secondsFromNow) {
    return Reservation.builder("bank", id)
        .fingerprint("f")
        .issuedAt(now.plusSeconds(secondsFromNow), SKEW)
        .reservedAt(now)
        .expiresAt(now.plusSeconds(120))
        .build();
  }

  private JdbcConsumeStore open() {
    return JdbcConsumeStore.builder().clock(clock).sqlite(file());
  }

  private Path file() {
    return folder.resolve("permits.db");
  }

  private Connection connect() throws SQLException {
    return DriverManager.getConnection("jdbc:sqlite:" + file());
  }

  private void sql(String text) throws SQLException {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      statement.execute(text);
    }
  }
}
