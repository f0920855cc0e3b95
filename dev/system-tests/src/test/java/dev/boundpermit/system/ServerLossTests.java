package dev.boundpermit.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.fixtures.NeedsServers;
import dev.boundpermit.fixtures.PermitRequest;
import dev.boundpermit.fixtures.Polling;
import dev.boundpermit.fixtures.StoreServer;
import dev.boundpermit.fixtures.TcpForwarder;
import dev.boundpermit.verifier.CouldNotCheck;
import dev.boundpermit.verifier.Repeat;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.ReserveResult;
import java.io.IOException;
import java.sql.SQLException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What befalls a real database server: failovers, restores and restarts. */
@NeedsServers
abstract class ServerLossTests<S extends StoreServer> extends StoreLossFixture {
  S server;

  abstract S startServer() throws IOException, SQLException;

  /** Opens the store as a node does, with the default settings. */
  abstract ConsumeStore open(String url);

  @BeforeEach
  final void start() throws IOException, SQLException {
    server = closing(startServer());
  }

  @Test
  void aPromotionIsSeenByANodeThatWasThereBeforeItAndHoldsForEveryNode() throws Exception {
    ConsumeStore primary = open(server.url());
    PermitRequest kept = pay(primary);
    StoreServer replica = closing(server.laggingReplica());
    PermitRequest lost = pay(primary);
    server.kill();
    // This node has granted nothing, so only the server can show it the loss.
    ConsumeStore node = open(replica.url());
    replica.promote();
    assertLoss(node, kept, lost, "promoted");
    assertLoss(open(replica.url()), kept, lost, "promoted");
  }

  @Test
  void aPromotionIsSeenThoughTheServerWasRestartedBeforeAnyNodeCame() throws Exception {
    ConsumeStore primary = open(server.url());
    PermitRequest kept = pay(primary);
    StoreServer replica = closing(server.laggingReplica());
    PermitRequest lost = pay(primary);
    replica.promote();
    replica.stop();
    replica.start();
    assertLoss(open(replica.url()), kept, lost, "promoted");
  }

  @Test
  void aRunningNodeSeesABackupThatTheServerDoesNotShow() throws Exception {
    TcpForwarder name = closing(new TcpForwarder(server));
    ConsumeStore store = open(name.url());
    PermitRequest kept = pay(store);
    StoreServer backup = closing(server.backup());
    PermitRequest lost = pay(store);
    server.kill();
    backup.start();
    name.leadTo(backup);
    assertLoss(store, kept, lost, "was gone");
  }

  @Test
  void anOperatorMarksARestoreThatNobodySaw() throws Exception {
    ConsumeStore store = open(server.url());
    PermitRequest kept = pay(store);
    StoreServer backup = closing(server.backup());
    PermitRequest lost = pay(store);
    backup.start();
    assertThat(permitStore("restored", backup.url())).contains("marked as restored");
    assertLoss(open(backup.url()), kept, lost, "an operator said");
  }

  @Test
  void neitherARestartNorACrashIsALossEvenWithAReplica() throws Exception {
    ConsumeStore store = open(server.url());
    PermitRequest paid = pay(store);
    closing(server.laggingReplica());
    PermitRequest waiting = agent.order();
    PermitRequest alsoWaiting = agent.order();
    server.stop();
    server.start();
    awaitAnswer(store);
    pay(open(server.url()), waiting);
    server.kill();
    server.start();
    awaitAnswer(store);
    pay(store, alsoWaiting);
    assertThat(verify(store, paid)).isInstanceOf(Repeat.class);
  }

  @Test
  void connectionsToAStandbyAreReplacedOnceTheNameLeadsToThePrimary() throws Exception {
    pay(open(server.url()));
    TcpForwarder name = closing(new TcpForwarder(closing(server.laggingReplica())));
    ConsumeStore store = open(name.url());
    PermitRequest order = agent.order();
    assertThat(verify(store, order)).isInstanceOf(CouldNotCheck.class);
    name.leadTo(server);
    Polling.until("it grants", () -> store.reserve(issuedIn(0)) instanceof ReserveResult.Granted);
    pay(store, order);
  }

  @Test
  void aSilentConnectionIsReplaced() throws Exception {
    TcpForwarder name = closing(new TcpForwarder(server));
    ConsumeStore store = open(name.url());
    pay(store);
    name.silence();
    long start = System.nanoTime();
    awaitAnswer(store);
    System.out.printf(
        "%s: a silent connection cost %d ms%n",
        server.getClass().getSimpleName(), (System.nanoTime() - start) / 1_000_000);
    pay(store);
  }

  @Test
  void anIdleStoreDropsBodies() {
    assertDropsBodyWhileIdle(open(server.url()));
  }
}
