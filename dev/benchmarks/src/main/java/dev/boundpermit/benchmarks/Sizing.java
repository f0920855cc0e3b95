package dev.boundpermit.benchmarks;

import dev.boundpermit.fixtures.MySqlServer;
import dev.boundpermit.fixtures.PostgresServer;
import dev.boundpermit.fixtures.RedisServer;
import dev.boundpermit.fixtures.StoreServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a payment through the warm proxy costs on each store, in time and in space. */
final class Sizing {
  private static final int ROUNDS = 3;
  private static final int ALONE = 500;

  private interface Bytes {
    long used() throws Exception;
  }

  private Sizing() {}

  static void run(Path folder) throws Exception {
    measure(folder, "SQLite", null, () -> Files.size(folder.resolve("permits.db")));
    try (PostgresServer server = PostgresServer.started()) {
      String size = "SELECT pg_total_relation_size('boundpermit_reservation')";
      measure(folder, "PostgreSQL", server, () -> Long.parseLong(server.sql(size)));
    }
    try (MySqlServer server = MySqlServer.started()) {
      measure(
          folder,
          "MariaDB",
          server,
          () -> bytesOfFiles(server.file(""), "boundpermit_reservation.ibd"));
    }
    try (RedisServer server = RedisServer.started()) {
      measure(
          folder,
          "Redis",
          server,
          () ->
              Long.parseLong(
                  server.command("INFO memory").replaceFirst("(?s).*used_memory:(\\d+).*", "$1")));
    }
  }

  private static void measure(Path folder, String name, @Nullable StoreServer server, Bytes bytes)
      throws Exception {
    try (RunningProxy proxy =
        new RunningProxy(folder, server == null ? "jdbc:sqlite:permits.db" : server.url())) {
      var unused = proxy.pay(ProxySpeed.WARM_UP, Records.CALLERS);
      List<RunningProxy.Cost> rounds = new ArrayList<>();
      long before = server == null ? 0 : ProcessorTime.of(server.process());
      for (int i = 0; i < ROUNDS; i++) {
        rounds.add(proxy.pay(ProxySpeed.TURN, Records.CALLERS));
      }
      long storeNanos = server == null ? 0 : ProcessorTime.of(server.process()) - before;
      of(rounds, cost -> cost.nanos() / 1e3).show(name + ": µs of the proxy's processor time");
      Ratio.of(storeNanos / 1e3 / ROUNDS / ProxySpeed.TURN).show(name + ": µs of the store's");
      of(rounds, cost -> cost.load().perSecond()).show(name + ": payments a second, 64 callers");
      of(rounds, cost -> cost.load().p99Millis()).show(name + ": ms at the 99th percentile");
      Ratio.of(1e3 / proxy.pay(ALONE, 1).load().perSecond())
          .show(name + ": ms for one caller alone");
      Ratio.of(bytes.used() / 1e3 / proxy.paid()).show(name + ": KB stored");
    }
  }

  private static Ratio of(
      List<RunningProxy.Cost> rounds, ToDoubleFunction<RunningProxy.Cost> part) {
    return Ratio.of(rounds.stream().mapToDouble(part).toArray());
  }

  private static long bytesOfFiles(Path folder, String name) throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return Files.size(files.filter(file -> file.endsWith(name)).findFirst().orElseThrow());
    }
  }
}
