package dev.boundpermit.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.boundpermit.fixtures.MySqlServer;
import dev.boundpermit.fixtures.PermitRequest;
import dev.boundpermit.fixtures.Polling;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.ConsumeStoreException;
import dev.boundpermit.verifier.store.JdbcConsumeStore;
import dev.boundpermit.verifier.store.Reservation;
import dev.boundpermit.verifier.store.ReserveResult;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("once")
class LostMySqlTest extends ServerLossTests<MySqlServer> {
  @Override
  MySqlServer startServer() throws IOException, SQLException {
    return MySqlServer.started();
  }

  @Override
  JdbcConsumeStore open(String url) {
    return closing(JdbcConsumeStore.mysql(pool(url)));
  }

  @Test
  void aDumpThatIsRestoredInPlaceIsSeen() throws Exception {
    JdbcConsumeStore store = open(server.url());
    PermitRequest kept = pay(store);
    server.client("mariadb-dump", "--single-transaction", "--result-file=dump", "shop");
    PermitRequest lost = pay(store);
    store.close();
    // The server dates a table in whole seconds.
    long second = Instant.now().getEpochSecond();
    Polling.until("the next second", () -> Instant.now().minusMillis(50).getEpochSecond() > second);

    server.client("mariadb", "-e", "source dump", "shop");

    assertLoss(open(server.url()), kept, lost, "restored");
  }

  @Test
  void routineMaintenanceIsNoLossAndTheCommandTakesEitherScheme() throws Exception {
    ConsumeStore store = open(server.url());
    pay(store);
    server.sql(
        "ANALYZE TABLE boundpermit_reservation; CHECK TABLE boundpermit_reservation; FLUSH TABLES; FLUSH LOGS");

    assertThat(verify(store, agent.order())).isInstanceOf(Verified.class);
    assertThat(permitStore("list", server.url().replace("jdbc:mariadb:", "jdbc:mysql:")))
        .contains("1 unsettled");
  }

  @Test
  void theServerFreesThePermitOfANodeThatFreezesBeforeItsCommit() throws Exception {
    CompletableFuture<Boolean> frozen = new CompletableFuture<>();
    CompletableFuture<Boolean> thawed = new CompletableFuture<>();
    HikariDataSource freezing =
        new HikariDataSource() {
          @Override
          public Connection getConnection() throws SQLException {
            return afterInsert(
                super.getConnection(),
                () -> {
                  frozen.complete(true);
                  thawed.join();
                });
          }
        };
    closing(freezing).setJdbcUrl(server.url());
    ConsumeStore other = open(server.url());
    ConsumeStore node =
        closing(JdbcConsumeStore.builder().timeout(Duration.ofMillis(1900)).mysql(freezing));
    Reservation reservation = issuedIn(0);
    CompletableFuture<ReserveResult> late =
        CompletableFuture.supplyAsync(
            () -> node.reserve(reservation), work -> new Thread(work).start());
    Polling.until("the node freezes", frozen::isDone);

    Polling.until(
        "the other node is granted the permit",
        () -> other.reserve(reservation) instanceof ReserveResult.Granted);

    thawed.complete(true);
    assertThatThrownBy(late::join).hasCauseInstanceOf(ConsumeStoreException.class);
  }

  /** Runs the pause before each call that follows an insert. */
  private static Connection afterInsert(Connection connection, Runnable pause) {
    AtomicBoolean inserted = new AtomicBoolean();
    return (Connection)
        Proxy.newProxyInstance(
            LostMySqlTest.class.getClassLoader(),
            new Class<?>[] {Connection.class},
            (proxy, method, arguments) -> {
              if (inserted.get()) {
                pause.run();
              }
              inserted.compareAndSet(false, Arrays.toString(arguments).startsWith("[INSERT"));
              try {
                return method.invoke(connection, arguments);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            });
  }
}
