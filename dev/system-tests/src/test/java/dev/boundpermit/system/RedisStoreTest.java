package dev.boundpermit.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.NeedsServers;
import dev.boundpermit.fixtures.Polling;
import dev.boundpermit.fixtures.RedisServer;
import dev.boundpermit.redis.RedisConsumeStore;
import dev.boundpermit.testkit.ClosingStoreContract;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Reservations;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.StoredReservation;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@NeedsServers
class RedisStoreTest extends ClosingStoreContract {
  private static RedisServer server;

  private final Agent agent = new Agent();
  private final List<RedisConsumeStore> stores = new ArrayList<>();

  @BeforeAll
  static void startServer() throws IOException {
    server = RedisServer.started();
  }

  @AfterAll
  static void stopServer() throws IOException {
    server.close();
  }

  @AfterEach
  void empty() throws IOException {
    stores.forEach(RedisConsumeStore::close);
    server.command(
        "CONFIG SET maxmemory 0 maxmemory-policy noeviction appendonly yes appendfsync always no-appendfsync-on-rewrite no");
    server.command("FLUSHALL");
  }

  @Override
  protected ConsumeStore newStore() {
    stores.add(RedisConsumeStore.builder().retention(Duration.ZERO).connect(server.url()));
    return stores.get(stores.size() - 1);
  }

  @ParameterizedTest
  @CsvSource({
    "maxmemory-policy,allkeys-lru,noeviction",
    "appendonly,no,yes",
    "appendfsync,everysec,always",
    "no-appendfsync-on-rewrite,yes,no"
  })
  void aServerThatCouldForgetIsRefusedAtTheStartAndOnReconnecting(
      String setting, String wrong, String right) throws IOException {
    PermitVerifier verifier = agent.verifier(newStore()).build();
    server.command("CONFIG SET " + setting + ' ' + wrong);
    String advice = "set " + setting + ' ' + right + " (it is " + wrong + ')';
    assertThatThrownBy(() -> RedisConsumeStore.builder().assumeDurable(true).connect(server.url()))
        .hasMessageEndingWith(advice);
    server.command("CLIENT KILL TYPE normal");
    Polling.until(
        "it is refused",
        () -> verifier.verify(agent.order().request()).toString().endsWith(advice));
  }

  @Test
  void aServerThatHidesItsSettingsNeedsYourWord() throws IOException {
    server.command("ACL SETUSER hosted on >s3cret ~* +@all -config");
    String url = server.url().replace("//", "//hosted:s3cret@");
    assertThatThrownBy(() -> RedisConsumeStore.connect(url))
        .hasMessageContainingAll("appendfsync always", "assumeDurable");
    stores.add(RedisConsumeStore.builder().assumeDurable(true).connect(url));
    assertThat(agent.verifier(stores.get(0)).build().verify(agent.order().request()))
        .isInstanceOf(Verified.class);
    assertThatThrownBy(() -> RedisConsumeStore.connect(url.replace("s3cret", "s3cret2")))
        .hasMessageContaining("WRONGPASS")
        .hasMessageNotContaining("s3cret");
    assertThatThrownBy(() -> RedisConsumeStore.connect(url.replace("s3cret", "s3cret |")))
        .hasMessageNotContaining("s3cret");
  }

  @ParameterizedTest
  @CsvSource({
    "FLUSHALL,lost its data",
    "HSET {boundpermit}:meta format_version 3,format version 3",
    "CONFIG SET maxmemory 1,OOM"
  })
  void aServerThatHasLostItsDataOrIsFullGrantsNothing(String command, String message)
      throws IOException {
    PermitVerifier verifier = agent.verifier(newStore()).build();
    server.command(command);
    assertThat(verifier.verify(agent.order().request()))
        .asString()
        .contains("consume-store", message);
  }

  /** The commands are a dump of a released format. They are never edited. */
  @Test
  void aStoreOfVersionOneOpensWhole() throws IOException {
    String key = "b80c3471b228aaac558cb27a1339e5bca0367af009b0d66125ca8d0de63916ec";
    for (String command :
        List.of(
            "HSET {boundpermit}:meta format_version 1 purged_through 5",
            "HSET {boundpermit}:reservations KEY {\"issuer\":\"bank\",\"permit_id\":\"effected\",\"fingerprint\":\"f\",\"subject\":\"s\",\"action_type\":\"t\",\"action_digest\":\"d\",\"attempt\":\"a\",\"evidence\":\"\",\"reserved_at\":10,\"expires_at\":70}",
            "HSET {boundpermit}:completions KEY {\"version\":1,\"outcome\":\"effect-unknown\",\"status\":504,\"headers\":{},\"body_base64\":\"\",\"body_omitted\":false,\"confirmation\":\"a.b.c\"}",
            "EVAL redis.call('HSET',KEYS[1],ARGV[1],'70\\032130') 1 {boundpermit}:times KEY",
            "ZADD {boundpermit}:unsettled 0 KEY")) {
      server.command(command.replace(" KEY", " " + key));
    }
    ConsumeStore store = newStore();
    StoredReservation record = Reservations.in(store).unsettled().findFirst().orElseThrow();
    assertThat(record.completion().orElseThrow().confirmation()).contains("a.b.c");
    assertThat(Reservations.in(store).resolveAsNothingDone(record).isSettled()).isTrue();
    assertThat(store.purge(Instant.now().plusSeconds(5))).isOne();
    assertThat(server.command("HGET {boundpermit}:meta purged_through")).isEqualTo("70");
  }
}
