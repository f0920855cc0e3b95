package dev.boundpermit.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.boundpermit.fixtures.MySqlServer;
import dev.boundpermit.fixtures.NeedsServers;
import dev.boundpermit.fixtures.Polling;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.ConsumeStoreException;
import dev.boundpermit.verifier.store.JdbcConsumeStore;
import java.time.Instant;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Servers that the store must refuse, or whose health check must fail. */
@NeedsServers
class MySqlSetUpsTest extends StoreLossFixture {
  @Test
  void aClusterWhoseNodesAllTakeWritesIsRefused() throws Exception {
    boolean isMariaDb = System.getenv("MYSQL_SERVER") == null;
    MySqlServer server =
        closing(
            isMariaDb
                ? MySqlServer.started(
                    "--wsrep-on",
                    "--wsrep-provider=/usr/lib/galera/libgalera_smm.so",
                    "--binlog-format=ROW",
                    "--wsrep-cluster-address=gcomm://",
                    "--wsrep-node-address=127.0.0.1",
                    "--wsrep-provider-options=gcache.size=1M;gmcast.listen_addr=tcp://127.0.0.1:PORT")
                : MySqlServer.started(
                    "--plugin-load-add=group_replication.so",
                    "--group-replication-start-on-boot=OFF",
                    "--group-replication-group-name=" + new UUID(1, 1),
                    "--group-replication-single-primary-mode=OFF"));

    assertThatThrownBy(() -> JdbcConsumeStore.mysql(pool(server.url())))
        .hasMessageContaining(isMariaDb ? "Galera" : "group_replication_single_primary_mode");
    assertThat(server.sql("SHOW TABLES")).isEmpty();
  }

  /** MariaDB reports whatever version its command line gives. */
  @ParameterizedTest
  @ValueSource(strings = {"10.5.29-MariaDB", "5.7.44-log"})
  void anOldVersionIsRefused(String version) throws Exception {
    MySqlServer server = closing(MySqlServer.startedMariaDb("--version=" + version));

    assertThatThrownBy(() -> JdbcConsumeStore.mysql(pool(server.url())))
        .hasMessageContaining("or a later one, and this is " + version);
    assertThat(server.sql("SHOW TABLES")).isEmpty();
  }

  @Test
  void theHealthCheckFailsOnceThereIsNoRoom() throws Exception {
    MySqlServer server =
        closing(
            MySqlServer.startedMariaDb(
                "--innodb-file-per-table=OFF",
                "--innodb-data-file-path=ibdata1:12M:autoextend:max:16M"));
    ConsumeStore store = closing(JdbcConsumeStore.mysql(pool(server.url())));
    store.checkWritable(Instant.now());

    server.sql("CREATE TABLE filler (bytes LONGBLOB)");
    fill(server, 100_000);

    // What is left may still hold the check's row, and the server frees pages in the background.
    Polling.until(
        "the check fails",
        () -> {
          fill(server, 10_000);
          return catchThrowable(() -> store.checkWritable(Instant.now()))
                  instanceof ConsumeStoreException e
              && e.getMessage().contains("full");
        });
  }

  private static void fill(MySqlServer server, int rowBytes) {
    assertThatThrownBy(
            () -> {
              for (int i = 0; i < 1000; i++) {
                server.sql("INSERT INTO filler VALUES (repeat('0', " + rowBytes + "))");
              }
            })
        .hasMessageContaining("full");
  }

  @Test
  void aDataSourceOfAnotherProductIsNamed() {
    assertThatThrownBy(() -> JdbcConsumeStore.mysql(pool("jdbc:sqlite:" + folder.resolve("a.db"))))
        .hasMessageContaining("leads to SQLite");
  }
}
