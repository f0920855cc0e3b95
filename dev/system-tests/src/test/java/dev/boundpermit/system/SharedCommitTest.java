package dev.boundpermit.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.DeciderException;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.decider.Report;
import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.NeedsServers;
import dev.boundpermit.fixtures.Polling;
import dev.boundpermit.fixtures.PostgresServer;
import dev.boundpermit.fixtures.RemoteSigner;
import dev.boundpermit.fixtures.TcpForwarder;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Calls of the decider that share one commit get the answers that they would get one by one. */
@NeedsServers
@Tag("once")
class SharedCommitTest {
  private static final String POLICIES =
      """
      policies:
        - action_type: pay
          tier: 2
          dry_run: false
          no_undo: a payment is final
          bounds: {required: [amount]}
          cost: {at: amount, currency: EUR}
          limits: [{name: recent, window: 10m, amount: {EUR: "400"}}]
          present_bound: https://payments.example
          bound_permit_action_type: pay/1
          currentness: status-checked
      """;
  private static final Caller AGENT = Caller.named("agent-7");
  private static PostgresServer server;

  private final SigningKey key = SigningKey.generate();
  private final RemoteSigner signer = new RemoteSigner(key);
  private final HeldClock clock = new HeldClock();
  private final HikariDataSource pool = new HikariDataSource();
  private TcpForwarder relay;
  private Decider decider;

  @TempDir Path folder;

  @BeforeAll
  static void startServer() throws IOException {
    server = PostgresServer.started();
  }

  @AfterAll
  static void stopServer() throws IOException {
    server.close();
  }

  @AfterEach
  void stop() throws IOException {
    decider.close();
    pool.close();
    relay.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"SQLite", "PostgreSQL"})
  void eachCallSeesAllThatTheCallsBeforeItWrote(String database) throws Exception {
    open(database);
    long intent = decider.decide(AGENT, pay(100).build()).id();
    ActionRequest twice = pay(100).build();
    String start = "11111111-1111-8111-8111-";
    Callable<Object> report =
        () -> decider.report(AGENT, Report.of(intent, Report.Outcome.SUCCESS));

    assertThat(
            together(
                deciding(twice),
                deciding(twice),
                report,
                report,
                deciding(
                    pay(100).id(UUID.fromString(start + "0".repeat(12))).keyedId(true).build()),
                deciding(
                    pay(100).id(UUID.fromString(start + "1".repeat(12))).keyedId(true).build()),
                deciding(pay(101).build()),
                deciding(pay(50).build()),
                () -> decider.setKillSwitch(true, "admin"),
                deciding(pay(50).build())))
        .containsExactly(
            "PERMITTED",
            "PENDING",
            "EXECUTED",
            "NOT_FOUND",
            "PERMITTED",
            "PENDING",
            "DENIED",
            "PERMITTED",
            "4",
            "DENIED");
  }

  @ParameterizedTest
  @ValueSource(strings = {"SQLite", "PostgreSQL"})
  void aRowThatCannotBeSignedFailsNoOtherCall(String database) throws Exception {
    open(database);
    ActionRequest earlier = pay(100).build();
    long intent = decider.decide(AGENT, earlier).id();
    Callable<Object> report =
        () -> decider.report(AGENT, Report.of(intent, Report.Outcome.SUCCESS));
    signer.state = RemoteSigner.State.THROWS;

    assertThat(together(deciding(earlier), report, deciding(earlier)))
        .containsExactly("PENDING", "UNAVAILABLE", "PENDING");
    signer.state = RemoteSigner.State.WORKS;
    assertThat(together(report)).containsExactly("EXECUTED");
  }

  /** More entries leave the window at the second step than are read ahead. */
  @ParameterizedTest
  @ValueSource(strings = {"SQLite", "PostgreSQL"})
  void aRollingWindowFreesExactlyWhatHasLeftIt(String database) throws Exception {
    open(database);
    Instant first = clock.now;
    for (int i = 0; i < 150; i++) {
      clock.now = first.plusMillis(i);
      assertThat(decider.decide(AGENT, pay(i == 149 ? 251 : 1).build()).kind())
          .isEqualTo(Decision.Kind.PERMITTED);
    }

    for (int[] step : new int[][] {{2, 3}, {142, 140}}) {
      clock.now = first.plus(Duration.ofMinutes(10)).plusMillis(step[0]);
      assertThat(
              together(
                  deciding(pay(step[1] + 1).build()),
                  deciding(pay(step[1] - 1).build()),
                  deciding(pay(1).build()),
                  deciding(pay(1).build())))
          .containsExactly("DENIED", "PERMITTED", "PERMITTED", "DENIED");
    }
  }

  @Test
  void revocablePermitsUnderARollingLimitShareTwoRoundTrips() throws Exception {
    open("PostgreSQL");
    long least = Long.MAX_VALUE;
    for (int round = 0; round < 4; round++) {
      clock.now = clock.now.plusMillis(1);
      long before = relay.roundTrips();
      assertThat(
              together(
                  deciding(pay(1).build()), deciding(pay(1).build()), deciding(pay(1).build())))
          .containsOnly("PERMITTED");
      least = Math.min(least, relay.roundTrips() - before);
    }
    // The call that holds the others back has two of its own.
    assertThat(least).isEqualTo(4);
  }

  private void open(String database) throws Exception {
    Decider.Builder settings =
        Decider.builder()
            .policies(PolicySet.parse(POLICIES))
            .issuer(Agent.ISSUER)
            .key(signer)
            .statusBase(URI.create("https://issuer.example/status/"))
            .clock(clock);
    server.sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public");
    relay = new TcpForwarder(server);
    pool.setJdbcUrl(relay.url());
    pool.setMaximumPoolSize(1);
    decider =
        database.equals("SQLite")
            ? settings.sqlite(folder.resolve("d.db"))
            : settings.postgres(pool);
  }

  private ActionRequest.Builder pay(int euros) {
    return ActionRequest.builder("pay")
        .params(Map.of("amount", euros))
        .audience("https://payments.example")
        .presenterThumbprint(key.verificationKey().thumbprint());
  }

  private Callable<Object> deciding(ActionRequest request) {
    return () -> decider.decide(AGENT, request);
  }

  /** Queues the calls in order behind one that waits for the clock, and returns their answers. */
  @SafeVarargs
  private List<String> together(Callable<Object>... calls) throws Exception {
    clock.holdNextCommit();
    FutureTask<String> holding =
        queued(() -> decider.report(AGENT, Report.of(1, Report.Outcome.SUCCESS)));
    clock.reached.acquire();
    List<FutureTask<String>> answers = new ArrayList<>();
    for (Callable<Object> call : calls) {
      answers.add(queued(call));
    }
    clock.released.release();
    assertThat(holding.get()).isEqualTo("NOT_FOUND");
    List<String> words = new ArrayList<>();
    for (FutureTask<String> answer : answers) {
      words.add(answer.get());
    }
    return words;
  }

  private static FutureTask<String> queued(Callable<Object> call) {
    FutureTask<String> answer =
        new FutureTask<>(
            () -> {
              try {
                Object result = call.call();
                return String.valueOf(
                    result instanceof Decision decision ? decision.kind().name() : result);
              } catch (DeciderException e) {
                return e.kind().name();
              }
            });
    Thread caller = new Thread(answer);
    caller.start();
    Polling.until("the call waits", () -> caller.getState() == Thread.State.TIMED_WAITING);
    return answer;
  }

  private static final class HeldClock extends Clock {
    final Semaphore reached = new Semaphore(0);
    final Semaphore released = new Semaphore(0);
    volatile Instant now = Instant.parse("2030-01-01T12:00:00.001Z");
    private volatile boolean holds;

    void holdNextCommit() {
      holds = true;
    }

    @Override
    public Instant instant() {
      if (holds && Thread.currentThread().getName().endsWith("-commit")) {
        holds = false;
        reached.release();
        released.acquireUninterruptibly();
      }
      return now;
    }

    @Override
    public ZoneId getZone() {
      return ZoneOffset.UTC;
    }

    @Override
    public Clock withZone(ZoneId zone) {
      return this;
    }
  }
}
