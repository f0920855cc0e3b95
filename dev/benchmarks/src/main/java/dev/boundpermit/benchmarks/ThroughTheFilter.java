package dev.boundpermit.benchmarks;

import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.ChildProcess;
import dev.boundpermit.fixtures.Ports;
import dev.boundpermit.fixtures.PostgresServer;
import dev.boundpermit.fixtures.RedisServer;
import dev.boundpermit.fixtures.StoreServer;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * Requests a second and p99 through the filter on each store, beside the same endpoint with no
 * filter.
 */
final class ThroughTheFilter {
  private static final int WARM_UP = 40_000;
  private static final int MEASURED = 20_000;
  private static final int BARE_PASSES = 5;

  private ThroughTheFilter() {}

  static void run(Path folder) throws Exception {
    measure(folder, "memory", "memory");
    measure(folder, "SQLite", "permits.db");
    try (StoreServer server = PostgresServer.started()) {
      measure(folder, "PostgreSQL", server.url());
    }
    try (StoreServer server = RedisServer.started()) {
      measure(folder, "Redis", server.url());
    }
  }

  private static void measure(Path folder, String name, String store) throws Exception {
    Agent agent = new Agent();

    agent.save(folder);
    int port = Ports.claim();
    try (ChildProcess server =
        ChildProcess.start(
            folder, Benchmarks.java(), "-Xmx1g", Endpoint.class.getName(), port, store)) {
      var unusedStart = server.awaitOutput("listening");
      // A new store takes no permit that is older than itself.
      List<String> requests =
          Stream.generate(() -> agent.order().text()).parallel().limit(WARM_UP + MEASURED).toList();
      List<String> once =
          requests.stream().map(text -> text.replaceFirst("/v1/", "/bare/")).toList();
      List<String> bare =
          Collections.nCopies(BARE_PASSES, once).stream().flatMap(List::stream).toList();
      var unusedWarmUp = List.of(Load.of(port, bare), Load.of(port, requests.subList(0, WARM_UP)));
      Load filtered = Load.of(port, requests.subList(WARM_UP, requests.size()));
      Load plain = Load.of(port, bare);
      Ratio.of(filtered.perSecond() / plain.perSecond())
          .show(
              String.format(
                  Locale.ROOT,
                  "%s: %.0f requests/s through the filter (p99 %.1f ms), over %.0f without (p99 %.1f ms)",
                  name,
                  filtered.perSecond(),
                  filtered.p99Millis(),
                  plain.perSecond(),
                  plain.p99Millis()));
    }
  }
}
