package dev.boundpermit.system;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.cli.Main;
import dev.boundpermit.core.Response;
import dev.boundpermit.fixtures.ChildProcess;
import dev.boundpermit.fixtures.PermitRequest;
import dev.boundpermit.verifier.Repeat;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.JdbcConsumeStore;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import dev.boundpermit.verifier.store.Reservation;
import dev.boundpermit.verifier.store.ReserveResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What befalls the files of a SQLite store. */
@DisabledOnOs(OS.WINDOWS)
@Tag("once")
@EnabledIfEnvironmentVariable(named = "PERMIT_LONG_TESTS", matches = "true")
class LostSqliteTest extends StoreLossFixture {
  private Path file;

  @BeforeEach
  void nameTheFile() {
    file = folder.resolve("permits.db");
  }

  @Test
  void aContainerThatRestartsWithoutItsVolumePaysNothingTwice() {
    PermitRequest lost = pay(open(file));
    ConsumeStore later =
        closing(
            JdbcConsumeStore.builder()
                .clock(Clock.offset(Clock.systemUTC(), Duration.ofSeconds(1)))
                .sqlite(folder.resolve("new.db")));
    assertThat(verify(later, lost)).asString().contains("consume-store", "the store was created");
  }

  @Test
  void anIssuerWhoseClockIsSeenToRunAheadOfANewStoreAddsTheSkewForGood() {
    ConsumeStore store = open(file);
    Instant now = Instant.now();
    Reservation.Builder early =
        claim("a", now).issuedAt(now.plusSeconds(30), Duration.ofMinutes(1));
    assertThat(store.reserve(early.build())).asString().contains("run ahead");
    assertThat(open(file).reserve(early.reservedAt(now.plusSeconds(40)).build()))
        .as("a retry, once our clock has caught up")
        .isInstanceOf(ReserveResult.MaybeLost.class);
    assertThat(
            store.reserve(
                claim("b", now.plusSeconds(31))
                    .issuedAt(now.plusSeconds(61), Duration.ofMinutes(1))
                    .build()))
        .isInstanceOf(ReserveResult.Granted.class);
  }

  @Test
  void aRestartIsNoLossNorIsACrashWithTheWholeFolder() throws IOException {
    JdbcConsumeStore store = open(file);
    PermitRequest paid = pay(store);
    PermitRequest waiting = agent.order();
    Path crashed = copy("", "-wal", "-last");
    store.close();
    for (Path again : List.of(file, crashed)) {
      assertThat(verify(open(again), paid)).isInstanceOf(Repeat.class);
      pay(open(again), waiting);
    }
  }

  @ParameterizedTest
  @CsvSource({"true,was gone", "false,without permits.db-last"})
  void aMissingWriteAheadLogIsSeen(boolean keepsTheRest, String cause) throws IOException {
    PermitRequest kept = payAndClose();
    byte[] withoutLog = Files.readAllBytes(file);
    PermitRequest lost = pay(open(file));
    Path copy = keepsTheRest ? copy("", "-last") : copy("");
    Files.write(copy, withoutLog);
    assertLoss(open(copy), kept, lost, cause);
  }

  @ParameterizedTest
  @CsvSource({"true", "false"})
  void aFileThatIsOverwrittenByItsBackupIsSeen(boolean whileRunning) throws IOException {
    PermitRequest kept = payAndClose();
    byte[] backup = Files.readAllBytes(file);
    JdbcConsumeStore store = open(file);
    PermitRequest lost = pay(store);
    if (whileRunning) {
      // It empties the write-ahead log, as the store does by itself every few seconds.
      store.purge(Instant.now());
    } else {
      store.close();
    }
    Files.write(file, backup);
    assertLoss(whileRunning ? store : open(file), kept, lost, "was gone");
  }

  @Test
  void anOperatorMarksTheRestoreOfAWholeFolder() throws IOException {
    PermitRequest kept = payAndClose();
    Path backup = copy("", "-last");
    PermitRequest lost = pay(open(file));
    assertThat(permitStore("restored", "jdbc:sqlite:" + backup)).contains("marked as restored");
    assertLoss(open(backup), kept, lost, "an operator said");
  }

  @Test
  void theBytesOfADroppedBodyAreInNoFile() throws IOException {
    ConsumeStore store = open(file);
    Response large = Response.json(201, "secret".repeat(5000));
    assertThat(((Verified) verify(store, agent.order())).effected("t-1", large).storeFailure())
        .isEmpty();
    String stored = Base64.getEncoder().encodeToString("secretsecret".getBytes(ISO_8859_1));
    assertThat(allBytes()).contains(stored);
    assertThat(store.purge(Instant.now().plus(Duration.ofHours(1)))).isZero();
    assertThat(allBytes().contains(stored)).isFalse();
  }

  @Test
  void norAreTheBytesOfWhatTheFirstReleaseDeleted() throws Exception {
    Files.copy(Path.of("src/test/resources/store-1.db"), file);
    try (Connection old = DriverManager.getConnection("jdbc:sqlite:" + file);
        Statement statement = old.createStatement()) {
      statement.executeUpdate(
          "CREATE TABLE t AS SELECT '" + "secret".repeat(5000) + "' AS x; DROP TABLE t");
    }
    assertThat(allBytes().contains("secretsecret")).isTrue();
    open(file).close();
    assertThat(allBytes().contains("secretsecret")).isFalse();
  }

  @Test
  void anIdleStoreDropsBodies() {
    assertDropsBodyWhileIdle(open(file));
    assertDropsBodyWhileIdle(MemoryConsumeStore.create());
  }

  @Test
  void aNewStoreIsPrivate() throws IOException {
    pay(open(file));
    assertModes("rw-------");
  }

  @ParameterizedTest
  @CsvSource({"rw-r--r--,rw-------", "rw-rw-r--,rw-rw----", "rw-r-----,rw-r-----"})
  void whatTheFirstReleaseStoredIsMigratedAndClosedToOthers(String before, String after)
      throws IOException {
    Files.copy(Path.of("src/test/resources/store-1.db"), file);
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString(before));
    assertThatThrownBy(() -> JdbcConsumeStore.builder().createTables(false).sqlite(file))
        .hasMessageContaining("apply sqlite-2.sql");
    assertMigrated(open(file));
    assertModes(after);
  }

  @Test
  void aTemporaryFolderThatCannotBeWrittenIsNotNeededAndAWrongOneIsNamed() throws IOException {
    open(file).close();
    assertThat(listWith("-Djava.io.tmpdir=" + folder.resolve("none")).exitCode()).isZero();
    ChildProcess wrong = listWith("-Dorg.sqlite.tmpdir=" + folder.resolve("none"));
    assertThat(wrong.exitCode()).isEqualTo(3);
    assertThat(wrong.output()).contains("native library", "org.sqlite.tmpdir");
  }

  private ChildProcess listWith(String property) throws IOException {
    return ChildProcess.java(
        folder, property, Main.class.getName(), "store", "list", "--store", "jdbc:sqlite:" + file);
  }

  private JdbcConsumeStore open(Path path) {
    return closing(JdbcConsumeStore.sqlite(path));
  }

  private PermitRequest payAndClose() {
    try (JdbcConsumeStore store = JdbcConsumeStore.sqlite(file)) {
      return pay(store);
    }
  }

  /** Copies the files with these suffixes into a new folder, and returns the database there. */
  private Path copy(String... suffixes) throws IOException {
    Path other = Files.createTempDirectory(folder, "copy");
    for (String suffix : suffixes) {
      Files.copy(folder.resolve("permits.db" + suffix), other.resolve("permits.db" + suffix));
    }
    return other.resolve("permits.db");
  }

  private String allBytes() throws IOException {
    StringBuilder all = new StringBuilder();
    for (Path each : files()) {
      all.append(Files.readString(each, ISO_8859_1));
    }
    return all.toString();
  }

  private void assertModes(String mode) throws IOException {
    assertThat(files())
        .hasSize(4)
        .allSatisfy(
            each ->
                assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(each)))
                    .as("%s", each)
                    .isEqualTo(mode));
  }

  private List<Path> files() throws IOException {
    try (Stream<Path> all = Files.list(folder)) {
      return all.toList();
    }
  }
}
