package dev.boundpermit.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.fixtures.ChildProcess;
import dev.boundpermit.fixtures.NeedsServers;
import dev.boundpermit.fixtures.Polling;
import dev.boundpermit.verifier.store.JdbcConsumeStore;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Payments through a sidecar, a decider and a proxy, each in its own process. Answers are lost on
 * all four links, and each process is killed twice. Payment n is for n euros.
 */
@NeedsServers
@Tag("load")
class SidecarStormTest {
  private static final int PAYMENTS = 1000;
  private static final int CALLERS = 8;
  private static final double LOSS = 0.05;
  private static final long SEED = Long.getLong("storm.seed", 17);

  @TempDir Path folder;
  private final Map<Integer, List<String>> effects = new ConcurrentHashMap<>();
  private final Set<Integer> unansweredByService = ConcurrentHashMap.newKeySet();
  private final AtomicInteger started = new AtomicInteger();
  private final ExecutorService threads = Executors.newCachedThreadPool();

  @Test
  void noPaymentIsMadeTwiceOrStaysUnknownWithoutCause() throws Exception {
    HttpServer service = service();
    try (PaymentLoop loop = new PaymentLoop(folder);
        LossyLink toSidecar = new LossyLink(loop.sidecarPort, LOSS, SEED);
        LossyLink toDecider = new LossyLink(loop.deciderPort, LOSS, SEED + 1);
        LossyLink toProxy = new LossyLink(loop.proxyPort, LOSS, SEED + 2)) {
      List<Callable<ChildProcess>> starts =
          List.of(
              () -> loop.sidecar(toDecider.port(), toProxy.port(), "--timeout 3"),
              loop::decider,
              () -> loop.proxy(service.getAddress().getPort()));
      List<ChildProcess> running = new ArrayList<>();
      for (Callable<ChildProcess> start : starts) {
        running.add(start.call());
      }
      for (ChildProcess process : running) {
        process.awaitOutput("listening");
      }

      Map<Integer, String> told = new ConcurrentHashMap<>();
      List<Future<?>> callers = new ArrayList<>();
      for (int i = 0; i < CALLERS; i++) {
        callers.add(
            threads.submit(
                () -> {
                  for (int n; (n = started.incrementAndGet()) <= PAYMENTS; ) {
                    told.put(n, pay(loop, toSidecar.port(), n));
                  }
                }));
      }
      for (int kill = 0; kill < 6; kill++) {
        int from = Math.min(PAYMENTS, Math.max(started.get() + 20, (kill + 1) * PAYMENTS / 8));
        Polling.until("more payments have begun", () -> started.get() >= from);
        running.get(kill % 3).close();
        running.set(kill % 3, starts.get(kill % 3).call().awaitOutput("listening"));
      }
      for (Future<?> caller : callers) {
        caller.get();
      }
      assertThat(List.of(toSidecar, toDecider, toProxy)).allMatch(link -> link.dropped.get() > 20);
      check(loop, told);
    } finally {
      threads.shutdownNow();
      service.stop(0);
    }
  }

  /** The sidecar is left to settle by itself first, and its links go on losing answers. */
  private void check(PaymentLoop loop, Map<Integer, String> told) throws Exception {
    Set<String> unfinishedPermits = new HashSet<>();
    try (JdbcConsumeStore store =
        JdbcConsumeStore.builder().forOperator(true).sqlite(loop.store())) {
      store.unsettled("", PAYMENTS).stream()
          .filter(record -> record.completion().isEmpty())
          .forEach(record -> unfinishedPermits.add(record.reservation().permitId()));
    }
    Map<Integer, List<String>> permits = permits(loop);
    Set<Integer> mayBeUnknown = new TreeSet<>(unansweredByService);
    permits.forEach(
        (n, ids) -> {
          if (unfinishedPermits.contains(ids.get(0))) {
            mayBeUnknown.add(n);
          }
        });
    long due =
        Stream.concat(effects.keySet().stream(), mayBeUnknown.stream())
            .distinct()
            .mapToLong(n -> n)
            .sum();
    Polling.until("the budget spent is " + due, () -> loop.spent() == due);
    Polling.until(
        "all is reported", () -> loop.admin("health", null).contains("\"pending_intents\":0"));

    assertThat(effects.values())
        .allMatch(ids -> ids.size() == 1)
        .hasSizeGreaterThan(PAYMENTS * 9 / 10);
    assertThat(permits.values()).allMatch(ids -> ids.size() == 1);
    assertThat(unfinishedPermits).hasSizeLessThanOrEqualTo(2 * CALLERS);
    Map<String, Integer> counts = new TreeMap<>();
    for (int n = 1; n <= PAYMENTS; n++) {
      String truth =
          mayBeUnknown.contains(n) ? "unknown" : effects.containsKey(n) ? "done" : "not_done";
      int payment = n;
      if (told.get(n).equals("unknown")) {
        Polling.until(
            "payment " + n + " is " + truth,
            () -> pay(loop, loop.sidecarPort, payment).equals(truth));
      } else {
        assertThat(told.get(n)).as("payment %d", n).isEqualTo(truth);
      }
      counts.merge(told.get(n) + " then " + truth, 1, Integer::sum);
    }
    assertThat(loop.spent()).isEqualTo(due);
    System.out.printf(
        "sidecar storm: %s; %d effects, %d answers of the service lost, %d left unfinished by a killed proxy%n",
        counts, effects.size(), unansweredByService.size(), unfinishedPermits.size());
  }

  /** Returns the ids of the permits that the ledger has for each payment. */
  private Map<Integer, List<String>> permits(PaymentLoop loop) throws IOException {
    var unused = loop.permit("decider export --db decider.db --out ledger.jsonl").result();
    Map<Integer, List<String>> permits = new HashMap<>();
    for (String line : Files.readAllLines(folder.resolve("ledger.jsonl"))) {
      Fields row = new Fields(StrictJson.object(line, JsonLimits.HIGHEST));
      if (row.string("kind").equals("exec_intent")) {
        permits
            .computeIfAbsent(amountIn(row.string("params_json")), n -> new ArrayList<>())
            .add(row.string("permit_id"));
      }
    }
    return permits;
  }

  /** Retries with the same key for as long as the sidecar gives no outcome. */
  private static String pay(PaymentLoop loop, int port, int n) {
    AtomicReference<String> outcome = new AtomicReference<>();
    Polling.until(
        "payment " + n + " has an outcome",
        () -> {
          outcome.set(
              PaymentLoop.outcome(
                  loop.send(
                      PaymentLoop.transfer(port, "webshop", n)
                          .header("Idempotency-Key", "invoice-" + n))));
          return !List.of("running", "unavailable").contains(outcome.get());
        });
    return outcome.get();
  }

  private HttpServer service() throws IOException {
    Random random = new Random(SEED + 3);
    HttpServer service =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 200);
    service.setExecutor(threads);
    service.createContext(
        "/",
        exchange -> {
          try (exchange) {
            int n = amountIn(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            effects
                .computeIfAbsent(n, none -> new CopyOnWriteArrayList<>())
                .add(exchange.getRequestHeaders().getFirst("AADP-Verified-Id"));
            if (random.nextDouble() < LOSS / 5) {
              unansweredByService.add(n);
            } else {
              exchange.sendResponseHeaders(201, -1);
            }
          }
        });
    service.start();
    return service;
  }

  private static int amountIn(String json) {
    return (int) new Fields(StrictJson.object(json, JsonLimits.DEFAULT)).count("amount_eur");
  }
}
