package dev.boundpermit.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.core.internal.chain.LedgerRows;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.jws.CompactJws;
import dev.boundpermit.core.internal.jws.StatusList;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.decider.Assurance;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.LedgerVerifier;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.DecisionService;
import dev.boundpermit.fixtures.NeedsServers;
import dev.boundpermit.fixtures.Polling;
import dev.boundpermit.fixtures.PostgresServer;
import dev.boundpermit.fixtures.RawHttpConnection;
import dev.boundpermit.fixtures.Reply;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.postgresql.ds.PGSimpleDataSource;

/** Two processes on one database. */
@Tag("load")
@NeedsServers
class DeciderNodesTest {
  private static final List<String> FLAGS =
      List.of("-Xmx128m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1");
  private static final String POLICIES =
      """
      policies:
        - {action_type: calls, tier: 2, dry_run: false, compensating_command: undo, caps: {daily_rate: 100},
           present_bound: api, bound_permit_action_type: calls/1, currentness: status-checked}
        - {action_type: money, tier: 2, dry_run: false, compensating_command: undo, caps: {eur_month: 10},
           cost_param: eur, bounds: {required: [eur]}}
        - {action_type: ask, tier: 3, dry_run: false}
      """;

  private final SigningKey key = SigningKey.generate();
  private final List<DecisionService> nodes = new CopyOnWriteArrayList<>();
  @TempDir Path folder;

  @AfterEach
  void stop() {
    nodes.forEach(DecisionService::close);
  }

  @Test
  void onSqlite() throws Exception {
    holdTogether(
        "decider.db", () -> Decider.builder().key(key).sqlite(folder.resolve("decider.db")));
  }

  @Test
  void onPostgres() throws Exception {
    try (PostgresServer server = PostgresServer.started()) {
      PGSimpleDataSource source = new PGSimpleDataSource();
      source.setUrl(server.url());
      holdTogether(server.url(), () -> Decider.builder().key(key).postgres(source));
      for (String change : List.of("UPDATE %s SET seq = 0", "DELETE FROM %s", "TRUNCATE %s")) {
        for (String table : List.of("boundpermit_ledger", "boundpermit_version")) {
          assertThatThrownBy(() -> server.sql(change.formatted(table)))
              .hasMessageContaining("append-only");
        }
      }
      server.kill();
      assertThat(post(nodes.get(1), "agent-a", "/v1/decide", "{\"action_type\":\"ask\"}").status())
          .isEqualTo(503);
      server.start();
      Polling.until(
          "the node is back",
          () ->
              post(nodes.get(1), "agent-a", "/v1/decide", "{\"action_type\":\"ask\"}").status()
                  == 200);
    }
  }

  private void holdTogether(String database, Supplier<Decider> open) throws Exception {
    Files.writeString(folder.resolve("policies.yaml"), POLICIES);
    Files.writeString(folder.resolve("key.jwk"), key.toPrivateJwk());
    // It is noon there, so no day ends during the test.
    ZoneOffset zone = ZoneOffset.ofHours(12 - ZonedDateTime.now(ZoneOffset.UTC).getHour());
    for (int i = 0; i < 2; i++) {
      nodes.add(
          DecisionService.ours(
              folder,
              FLAGS,
              "--db",
              database,
              "--issuer",
              Agent.ISSUER,
              "--key",
              "key.jwk",
              "--zone",
              zone));
    }
    for (DecisionService node : nodes) {
      node.ready();
    }
    String call =
        "{\"action_type\":\"calls\",\"presented_audience\":\"api\",\"presenter_key_thumbprint\":\""
            + key.verificationKey().thumbprint()
            + "\"}";
    List<Map<String, Object>> answers = new ArrayList<>(storm(1000, call, -1));
    assertThat(answers).hasSize(1000);
    assertThat(
            answers.stream()
                .map(answer -> answer.get("bound_permit"))
                .filter(Objects::nonNull)
                .distinct())
        .hasSize(100);
    assertThat(permitted(answers)).isEqualTo(100);

    Object approval =
        DecisionService.json(
                post(nodes.get(0), "agent-a", "/v1/decide", "{\"action_type\":\"ask\"}"))
            .get("approval_id");
    assertThat(post(nodes.get(1), "admin", "/v1/approvals/" + approval + "/grant", "").status())
        .isEqualTo(200);
    assertThat(
            permitted(
                storm(100, "{\"action_type\":\"ask\",\"approval_ref\":" + approval + '}', -1)))
        .isOne();
    assertThat(
            permitted(
                storm(
                    100,
                    "{\"action_type\":\"money\",\"params\":{\"eur\":0},\"request_id\":\""
                        + UUID.randomUUID()
                        + "\"}",
                    -1)))
        .isOne();

    List<Map<String, Object>> killed =
        storm(1000, "{\"action_type\":\"money\",\"params\":{\"eur\":0.10}}", 10);
    assertThat(killed).hasSizeBetween(500, 999);
    assertThat(permitted(killed)).isBetween(1L, 100L);
    answers.addAll(killed);

    try (Decider decider = open.get()) {
      Path export = folder.resolve("export.jsonl");
      decider.ledger().export(export);
      List<Map<String, Object>> rows =
          Files.readAllLines(export).stream()
              .map(line -> StrictJson.object(line, JsonLimits.DEFAULT))
              .toList();
      assertThat(rows)
          .filteredOn(
              row ->
                  "exec_intent".equals(row.get("kind"))
                      && "{\"eur\":0.10}".equals(row.get("params_json")))
          .hasSize(100);
      assertThat(
              rows.stream()
                  .map(LedgerRows::digest)
                  .collect(Collectors.toSet())
                  .containsAll(
                      answers.stream()
                          .map(
                              answer ->
                                  StrictJson.asObject(answer.get("decision_ref"))
                                      .get("decision_digest"))
                          .toList()))
          .isTrue();
      assertThat(LedgerVerifier.of(List.of(key.verificationKey())).verify(export).assurance())
          .isEqualTo(Assurance.VERIFIED);

      assertThat(
              decider
                  .versions()
                  .ratify(PolicySet.parse(POLICIES.replace("rate: 100", "rate: 101")), "ada")
                  .revoked())
          .isEqualTo(100);
      assertThat(post(nodes.get(1), "agent-a", "/v1/decide", call).body()).contains("permitted");
      StatusList list =
          StatusList.read(
              CompactJws.parse(
                      RawHttpConnection.bare(nodes.get(1).port(), "GET /v1/status/0").body(),
                      JsonLimits.DEFAULT)
                  .claims()
                  .get("status_list"));
      assertThat(IntStream.range(0, list.size()).map(list::get).sum()).isEqualTo(100);
    }
    assertThat(DecisionService.json(RawHttpConnection.bare(nodes.get(1).port(), "GET /v1//health")))
        .containsOnlyKeys("title", "status", "detail");
    assertThat(nodes.get(1).process().output()).doesNotContain("agent-a", "Exception");
  }

  /**
   * Opens every connection, and then sends on all at once. The first node may die after some
   * answers.
   */
  private List<Map<String, Object>> storm(int calls, String body, int killAfter) throws Exception {
    CountDownLatch connected = new CountDownLatch(calls);
    AtomicInteger answered = new AtomicInteger();
    List<Map<String, Object>> answers = new CopyOnWriteArrayList<>();
    ExecutorService callers = Executors.newCachedThreadPool();
    try {
      for (Future<Boolean> done :
          callers.invokeAll(
              IntStream.range(0, calls)
                  .<Callable<Boolean>>mapToObj(
                      i ->
                          () -> {
                            try (RawHttpConnection line =
                                new RawHttpConnection(nodes.get(i % 2).port())) {
                              connected.countDown();
                              assertThat(connected.await(1, TimeUnit.MINUTES)).isTrue();
                              Reply reply =
                                  line.write(
                                          DecisionService.call("agent-a", "POST /v1/decide", body))
                                      .read();
                              assertThat(reply.status()).as(reply.body()).isEqualTo(200);
                              if (answered.incrementAndGet() == killAfter) {
                                nodes.get(0).close();
                              }
                              return answers.add(DecisionService.json(reply));
                            } catch (IOException e) {
                              return killAfter > 0 && i % 2 == 0;
                            }
                          })
                  .toList())) {
        assertThat(done.get()).isTrue();
      }
    } finally {
      callers.shutdownNow();
    }
    return answers;
  }

  private static long permitted(List<Map<String, Object>> answers) {
    return answers.stream().filter(answer -> answer.get("decision").equals("permitted")).count();
  }

  private static Reply post(DecisionService node, String key, String path, String body)
      throws IOException {
    return RawHttpConnection.exchange(node.port(), DecisionService.call(key, "POST " + path, body));
  }
}
