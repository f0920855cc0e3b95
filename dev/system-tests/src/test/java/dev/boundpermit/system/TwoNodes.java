package dev.boundpermit.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.cli.Main;
import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.ChildProcess;
import dev.boundpermit.fixtures.NeedsServers;
import dev.boundpermit.fixtures.PermitRequest;
import dev.boundpermit.fixtures.Polling;
import dev.boundpermit.fixtures.Ports;
import dev.boundpermit.fixtures.RawHttpConnection;
import dev.boundpermit.fixtures.Reply;
import dev.boundpermit.fixtures.StoreServer;
import dev.boundpermit.issuer.Confirmation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Tomcat and Jetty, in two processes, on one store. */
@NeedsServers
@Tag("load")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class TwoNodes {
  private static final int PERMITS = Integer.getInteger("storm.permits", 250);
  private static final int COPIES = 16;

  private final Agent agent = new Agent();
  private final int[] ports = new int[2];
  private final ChildProcess[] nodes = new ChildProcess[2];
  private Path folder;
  private StoreServer server;

  abstract StoreServer startServer() throws IOException, SQLException;

  interface Trouble {
    void strike() throws IOException;
  }

  @BeforeAll
  void start(@TempDir Path shared) throws IOException, SQLException {
    folder = shared;
    agent.save(folder);
    server = startServer();
    for (int i = 0; i < 2; i++) {
      ports[i] = Ports.claim();
      startNode(i);
    }
  }

  @BeforeEach
  void bothAreServing() {
    for (int port : ports) {
      Polling.until("a node serves", () -> agent.order().send(port).status() == 201);
    }
  }

  @AfterAll
  void stop() throws IOException {
    Arrays.stream(nodes).filter(Objects::nonNull).forEach(ChildProcess::close);
    server.close();
  }

  @Test
  void permitsThatAreSentSixteenTimesAtOnceHaveOneEffectEach() throws Exception {
    assertThat(storm("calm", () -> {})).isEqualTo(PERMITS);
  }

  @Test
  void aNodeThatIsKilledCausesNoSecondEffect() throws Exception {
    assertThat(
            storm(
                "a node killed",
                () -> {
                  nodes[0].close();
                  startNode(0);
                }))
        .isBetween(PERMITS - 3, PERMITS);
  }

  @Test
  void aDatabaseThatIsKilledCausesNoSecondEffect() throws Exception {
    assertThat(
            storm(
                "the database killed",
                () -> {
                  server.kill();
                  server.start();
                }))
        .isBetween(PERMITS - COPIES, PERMITS);
  }

  @Test
  void withTheStoreDownNothingRunsAndThePermitKeeps() throws IOException {
    PermitRequest order = agent.order();
    server.kill();
    try {
      assertUnavailable("down", order);
    } finally {
      server.start();
    }
    Polling.until("the permit works", () -> order.send(ports[1]).status() == 201);
  }

  @Test
  void withTheStoreHangingNothingRunsAndALateReservationIsNothingDone() throws IOException {
    // A request just before, so that the pool does not test the connection first, and the write is
    // sent.
    PermitRequest order = agent.order();
    order.text();
    assertThat(agent.order().send(ports[0]).status()).isEqualTo(201);
    server.process().signal("STOP");
    try {
      assertUnavailable("hanging", order);
    } finally {
      server.process().signal("CONT");
    }
    Polling.until(
        "the late reservation is settled",
        () -> !Set.of(409, 503).contains(order.send(ports[0]).status()));
    Reply reply = order.send(ports[1]);
    boolean ran = effectsOf(List.of(order)).size() == 1;
    assertThat(order.confirmed(reply).showsNoEffect()).isNotEqualTo(ran);
    System.out.println(
        name()
            + ": after the hang, the permit "
            + (ran ? "was unused" : "had landed, and is nothing-done"));
  }

  @Test
  void aResultReachesItsCallerThoughTheStoreFailsAndAnOperatorSettlesIt() throws Exception {
    PermitRequest order = agent.order().field("Await-File", "store-is-down");
    Reply reply;
    try (RawHttpConnection line = new RawHttpConnection(ports[0]).write(order.text())) {
      Polling.until("the action runs", () -> !effectsOf(List.of(order)).isEmpty());
      server.kill();
      Files.createFile(folder.resolve("store-is-down"));
      reply = line.read();
      // Past the pool's timeout the write would be given up; a kill makes sure that it never
      // lands.
      nodes[0].close();
    } finally {
      server.start();
      startNode(0);
    }
    assertThat(reply.status()).isEqualTo(201);
    assertThat(order.confirmed(reply).outcome()).isEqualTo(Confirmation.Outcome.EFFECTED);
    Polling.until("it is seen to be open", () -> order.send(ports[1]).status() == 409);

    assertThat(store("list")).containsPattern("open .*" + order.permit.id());
    assertThat(
            store(
                "resolve",
                "--key",
                "recipient.jwk",
                "--effected",
                reply.body(),
                "--",
                Agent.ISSUER,
                order.permit.id()))
        .contains(reply.body());
    assertThat(order.confirmed(order.send(ports[1])).actionId()).contains(reply.body());
  }

  private String store(String command, String... more) throws IOException {
    return ChildProcess.java(
            folder, Main.class.getName(), "store", command, "--store", server.url(), List.of(more))
        .result();
  }

  private void assertUnavailable(String state, PermitRequest order) throws IOException {
    for (int port : ports) {
      long start = System.nanoTime();
      Reply reply = order.send(port);
      Duration waited = Duration.ofNanos(System.nanoTime() - start);
      System.out.println(
          name() + " " + state + ": " + reply.status() + " after " + waited.toMillis() + " ms");
      assertThat(reply.status()).isEqualTo(503);
      assertThat(order.confirmed(reply).dependency()).contains("consume-store");
      assertThat(waited).as("the promised deadline").isLessThan(Duration.ofSeconds(2));
    }
    assertThat(effectsOf(List.of(order))).isEmpty();
  }

  /**
   * Sends each permit from sixteen callers at once, half to each node, and returns how many had an
   * effect.
   */
  private int storm(String about, Trouble trouble) throws Exception {
    List<PermitRequest> orders = Stream.generate(agent::order).limit(PERMITS).toList();
    List<String> texts = orders.stream().map(PermitRequest::text).toList();
    Map<Integer, Set<List<Object>>> given = new ConcurrentHashMap<>();
    CyclicBarrier together = new CyclicBarrier(COPIES);
    CountDownLatch underWay = new CountDownLatch(PERMITS / 4);
    ExecutorService pool = Executors.newCachedThreadPool();
    try {
      List<Future<?>> callers = new ArrayList<>();
      for (int copy = 0; copy < COPIES; copy++) {
        RetryingClient caller = new RetryingClient(ports[copy % 2]);
        callers.add(
            pool.submit(
                () -> {
                  for (int i = 0; i < PERMITS; i++) {
                    together.await(2, TimeUnit.MINUTES);
                    Reply reply = caller.send(texts.get(i));
                    assertThat(reply.status()).as("%s", reply).isIn(201, 403, 409);
                    if (reply.status() == 201) {
                      given
                          .computeIfAbsent(i, unused -> ConcurrentHashMap.newKeySet())
                          .add(reply.stored());
                      if (given.size() > PERMITS / 4 - underWay.getCount()) {
                        underWay.countDown();
                      }
                    }
                  }
                  return null;
                }));
      }
      assertThat(underWay.await(2, TimeUnit.MINUTES)).isTrue();
      trouble.strike();
      for (Future<?> caller : callers) {
        caller.get();
      }
    } finally {
      pool.shutdownNow();
    }

    List<String> effects = effectsOf(orders);
    assertThat(effects).map(line -> line.split(" ", 0)[0]).doesNotHaveDuplicates();
    RetryingClient checker = new RetryingClient(ports[1]);
    int leftOpen = 0;
    for (Map.Entry<Integer, Set<List<Object>>> result : given.entrySet()) {
      Reply again = checker.send(texts.get(result.getKey()));
      // A result that could not be stored was given all the same, and its record awaits an
      // operator.
      if (again.status() == 409 && about.contains("database")) {
        leftOpen++;
        assertThat(result.getValue()).hasSize(1);
      } else {
        assertThat(result.getValue()).containsExactly(again.stored());
      }
    }
    assertThat(leftOpen).isLessThanOrEqualTo(2);
    System.out.printf(
        "%s, %s: %d effects, none twice; %d results given, %d of them not stored%n",
        name(), about, effects.size(), given.size(), leftOpen);
    return effects.size();
  }

  private List<String> effectsOf(List<PermitRequest> orders) throws IOException {
    Set<String> ids = orders.stream().map(order -> order.permit.id()).collect(Collectors.toSet());
    return Node.effects(folder).stream()
        .filter(line -> ids.contains(line.split(" ", 0)[0]))
        .toList();
  }

  private void startNode(int i) throws IOException {
    nodes[i] =
        Node.start(folder, i == 0 ? Container.TOMCAT : Container.JETTY, ports[i], server.url());
  }

  private String name() {
    return server.getClass().getSimpleName();
  }
}
