package dev.boundpermit.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.fixtures.PermitRequest;
import dev.boundpermit.fixtures.PostgresServer;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.JdbcConsumeStore;
import dev.boundpermit.verifier.store.ReserveResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("once")
class LostPostgresTest extends ServerLossTests<PostgresServer> {
  private static final Path SCRIPTS =
      Path.of("../../permit-verifier/src/main/resources/dev/boundpermit/verifier/store");

  @Override
  PostgresServer startServer() throws IOException {
    return PostgresServer.started();
  }

  @Override
  JdbcConsumeStore open(String url) {
    return closing(JdbcConsumeStore.postgres(pool(url)));
  }

  @Test
  void aDumpIsSeenWhereverItIsRestored() throws Exception {
    JdbcConsumeStore store = open(server.url());
    PermitRequest kept = pay(store);
    server.client("pg_dump", "-Fc -f dump postgres");
    PermitRequest lost = pay(store);
    store.close();
    server.client("pg_restore", "--clean -d postgres dump");
    assertLoss(open(server.url()), kept, lost, "restored");
    PostgresServer other = closing(startServer());
    other.client("pg_restore", "-d postgres " + server.file("dump"));
    assertLoss(open(other.url()), kept, lost, "restored");
  }

  @Test
  void aBaseBackupThatGoesThroughRecoveryIsSeen() throws Exception {
    ConsumeStore store = open(server.url());
    PermitRequest kept = pay(store);
    server.sql("ALTER SYSTEM SET restore_command = 'false'");
    server.sql("ALTER SYSTEM SET hot_standby = off");
    PostgresServer backup = closing(server.backup());
    PermitRequest lost = pay(store);
    Files.createFile(backup.file("data/recovery.signal"));
    backup.start();
    assertLoss(open(backup.url()), kept, lost, "restored");
  }

  @Test
  void withFsyncOffACrashIsALoss() throws Exception {
    server.sql("ALTER SYSTEM SET fsync = off");
    server.stop();
    server.start();
    ConsumeStore store = open(server.url());
    PermitRequest kept = pay(store);
    PermitRequest waiting = agent.order();
    server.kill();
    server.start();
    assertLoss(store, kept, waiting, "fsync off");
  }

  @Test
  void routineMaintenanceIsNoLoss() throws Exception {
    ConsumeStore store = open(server.url());
    pay(store);
    server.sql("VACUUM (FULL, FREEZE) boundpermit_store, boundpermit_reservation");
    server.sql("REINDEX TABLE boundpermit_reservation; SELECT pg_switch_wal()");
    pay(store);
  }

  @Test
  void aServerThatHidesItsTimelineStillServes() throws Exception {
    server.sql(
        """
        REVOKE EXECUTE ON FUNCTION pg_control_system, pg_current_wal_lsn FROM PUBLIC;
        CREATE ROLE api LOGIN; GRANT ALL ON SCHEMA public TO api""");
    pay(open(server.url().replace("user=test", "user=api")));
    assertThat(server.sql("SELECT history FROM boundpermit_store")).contains("timeline=hidden");
  }

  @Test
  void whatTheFirstReleaseStoredIsMigratedButNotByAnOperator() throws Exception {
    loadSample();
    assertThat(permitStore("list", server.url())).contains("open", "effect-unknown");
    assertThat(server.sql("SELECT format_version FROM boundpermit_store")).isEqualTo("1");
    assertMigrated(open(server.url()));
  }

  @Test
  void whoeverRunsTheirOwnMigrationsIsToldTheScript() throws Exception {
    loadSample();
    JdbcConsumeStore.Builder settings = JdbcConsumeStore.builder().createTables(false);
    assertThatThrownBy(() -> settings.postgres(pool(server.url())))
        .hasMessageContaining("apply postgresql-2.sql");
    server.sql(Files.readString(SCRIPTS.resolve("postgresql-2.sql")));
    assertMigrated(closing(settings.postgres(pool(server.url()))));
  }

  @Test
  void aStoreThatTheScriptsMadeKnowsWhenItWasCreated() throws Exception {
    server.sql(Files.readString(SCRIPTS.resolve("postgresql-1.sql")));
    server.sql(Files.readString(SCRIPTS.resolve("postgresql-2.sql")));
    ConsumeStore store = open(server.url());
    assertThat(store.reserve(issuedIn(-50))).isInstanceOf(ReserveResult.MaybeLost.class);
    pay(store);
  }

  /** The sample is pg_dump's output for a store that the first release wrote. */
  private void loadSample() throws IOException, SQLException {
    server.sql(Files.readString(Path.of("src/test/resources/store-1.postgresql.sql")));
  }
}
