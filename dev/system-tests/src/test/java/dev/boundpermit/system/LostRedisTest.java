package dev.boundpermit.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.core.Response;
import dev.boundpermit.fixtures.PermitRequest;
import dev.boundpermit.fixtures.Polling;
import dev.boundpermit.fixtures.RedisServer;
import dev.boundpermit.fixtures.TcpForwarder;
import dev.boundpermit.redis.RedisConsumeStore;
import dev.boundpermit.verifier.store.Completion;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.Reservation;
import dev.boundpermit.verifier.store.ReserveResult;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LostRedisTest extends ServerLossTests<RedisServer> {
  @Override
  RedisServer startServer() throws IOException {
    return RedisServer.started();
  }

  @Override
  RedisConsumeStore open(String url) {
    return closing(RedisConsumeStore.connect(url));
  }

  @Test
  void aReplicaThatGotNothingAfterItsFirstSyncIsSeenToBePromoted() throws Exception {
    RedisConsumeStore primary = open(server.url());
    PermitRequest kept = pay(primary);
    RedisServer replica = closing(server.laggingReplica());
    PermitRequest lost = pay(primary);
    replica.promote();
    replica.command("HDEL {boundpermit}:meta was_replica");
    assertLoss(open(replica.url()), kept, lost, "promoted");
  }

  @Test
  void aFailoverAndAFailbackAreSeenOnAConnectionThatStayedOpen() throws Exception {
    RedisConsumeStore first = open(server.url());
    PermitRequest kept = pay(first);
    RedisServer other = closing(server.laggingReplica());
    PermitRequest lost = pay(first);
    first.close();
    ConsumeStore node = open(server.url());
    other.promote();
    other.command("CONFIG SET repl-diskless-sync-delay 0");
    server.command("REPLICAOF 127.0.0.1 " + URI.create(other.url()).getPort());
    Polling.until(
        "it follows", () -> server.command("INFO replication").contains("master_link_status:up"));
    server.promote();
    assertLoss(node, kept, lost, "promoted");
  }

  @ParameterizedTest
  @CsvSource({"FLUSHALL,lost its data", "DEL {boundpermit}:reservations,was gone"})
  void aRunningNodeGoesOnAfterItsKeysVanishAndPaysNothingTwice(String command, String cause)
      throws IOException {
    ConsumeStore store = open(server.url());
    PermitRequest lost = pay(store);
    server.command(command);
    assertThat(verify(store, lost)).asString().contains("consume-store", cause);
    assertThat(verify(open(server.url()), lost)).asString().contains("consume-store", cause);
    assertThat(store.reserve(issuedIn(62))).isInstanceOf(ReserveResult.Granted.class);
  }

  @ParameterizedTest
  @CsvSource({"maxmemory-policy,allkeys-lru", "appendonly,no"})
  void yourWordDoesNotOutweighWhatInfoShowsNowOrLater(String setting, String wrong)
      throws IOException {
    server.command("ACL SETUSER hosted on >s3cret ~* +@all -config");
    String url = server.url().replace("//", "//hosted:s3cret@");
    RedisConsumeStore.Builder settings = RedisConsumeStore.builder().assumeDurable(true);
    ConsumeStore running = closing(settings.connect(url));
    server.command("CONFIG SET " + setting + ' ' + wrong);
    assertThatThrownBy(() -> settings.connect(url)).hasMessageContainingAll(setting, wrong);
    Polling.until(
        "the running node stops",
        () -> verify(running, agent.order()).toString().contains("(it is " + wrong));
  }

  @Test
  void aServerThatHidesInfoTooStillShowsAPromotion() throws Exception {
    ConsumeStore primary = open(server.url());
    PermitRequest kept = pay(primary);
    RedisServer replica = closing(server.laggingReplica());
    PermitRequest lost = pay(primary);
    replica.promote();
    replica.command("ACL SETUSER hosted on >s3cret ~* +@all -config -info");
    String url = replica.url().replace("//", "//hosted:s3cret@");
    assertLoss(
        closing(RedisConsumeStore.builder().assumeDurable(true).connect(url)),
        kept,
        lost,
        "promoted");
  }

  @Test
  void aFullServerStillRepeatsCompletesAndPurges() throws IOException {
    ConsumeStore store = open(server.url());
    Reservation reservation = issuedIn(0);
    Completion paid = Completion.effected("t-1", PAID);
    assertThat(store.reserve(reservation)).isInstanceOf(ReserveResult.Granted.class);
    server.command("CONFIG SET maxmemory 1");
    assertThatThrownBy(() -> store.reserve(issuedIn(0))).hasMessageContaining("OOM");
    assertThat(store.complete(reservation.key(), paid)).isTrue();
    assertThat(store.reserve(reservation)).isEqualTo(new ReserveResult.Completed("f", paid));
    assertThat(store.reserve(issuedIn(100_000))).isInstanceOf(ReserveResult.Granted.class);
    assertThat(store.find(reservation.key())).isEmpty();
  }

  /** The sample is the append-only file of a server to which the first release wrote. */
  /** Redis lets a script write on once it has deleted something. */
  @Test
  void aFullServerGrantsNoMorePermitsThanItPurgesHoweverManyArriveTogether() throws Exception {
    Instant now = Instant.now();
    BiFunction<String, Instant, Reservation> claim =
        (id, at) ->
            Reservation.builder("bank", id).fingerprint("f").reservedAt(at).expiresAt(at).build();
    try (RedisServer full = RedisServer.started();
        TcpForwarder relay = new TcpForwarder(full);
        RedisConsumeStore store = RedisConsumeStore.connect(relay.url())) {
      Reservation old = claim.apply("old", now.minus(Duration.ofDays(2)));
      assertThat(store.reserve(old)).isInstanceOf(ReserveResult.Granted.class);
      assertThat(store.complete(old.key(), Completion.effected("t", Response.json(201, "{}"))))
          .isTrue();
      full.command("CONFIG SET maxmemory 1");
      relay.delay(Duration.ofMillis(200));
      // The reservations queue up behind these, which purge nothing.
      for (int i = 0; i < 2; i++) {
        var unused =
            store.queueComplete("absent", Completion.effected("t", Response.json(201, "{}")));
      }

      assertThat(
              IntStream.range(0, 50)
                  .mapToObj(i -> store.queueReserve(claim.apply("p-" + i, now)))
                  .toList()
                  .stream()
                  .filter(
                      answer ->
                          answer.exceptionally(refused -> Optional.empty()).join().isPresent()))
          .hasSizeLessThan(2);
    }
  }

  @Test
  void whatTheFirstReleaseStoredIsMigratedButNotByAnOperator() throws IOException {
    server.stop();
    Files.write(
        server.file("appendonlydir/appendonly.aof.1.incr.aof"),
        Files.readAllBytes(Path.of("src/test/resources/store-1.aof")));
    server.start();
    assertThat(permitStore("list", server.url())).contains("open", "effect-unknown");
    assertThat(server.command("HGET {boundpermit}:meta format_version")).isEqualTo("1");
    assertMigrated(open(server.url()));
  }
}
