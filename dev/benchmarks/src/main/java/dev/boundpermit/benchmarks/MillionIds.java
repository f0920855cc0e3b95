package dev.boundpermit.benchmarks;

import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import dev.boundpermit.verifier.store.Reservation;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.DoubleStream;

/** A store with a million live ids beside one with a thousand, and then with all of them due. */
final class MillionIds {
  private static final int MILLION = 1_000_000;
  private static final Instant NOW = Traffic.NOW;

  private interface Stores {
    ConsumeStore holding(int records) throws Exception;
  }

  private MillionIds() {}

  static void run(Path folder) throws Exception {
    Traffic traffic = new Traffic(2 * Traffic.USUAL_COUNT, Traffic.KIB, 8, null);
    Ratio.times(40_000, new VerifiedRequest(traffic)::verify).run();
    measure("memory", traffic, MillionIds::inMemory, 1);
    AtomicInteger files = new AtomicInteger();
    measure(
        "SQLite",
        traffic,
        records -> onSqlite(folder.resolve(files.incrementAndGet() + ".db"), records),
        Records.CALLERS);
  }

  private static void measure(String name, Traffic traffic, Stores stores, int callers)
      throws Exception {
    ConsumeStore large = stores.holding(MILLION);
    PermitVerifier onLarge = traffic.verifier(large);
    ConsumeStore warmUp = stores.holding(0);
    Callers.run(callers, 40_000, i -> Records.reserveAndComplete(warmUp, NOW));
    double[] rounds = new double[7];
    int turn = traffic.requests.size() / rounds.length;
    for (int round = 0; round < rounds.length; round++) {
      List<Traffic.Sent> some = traffic.requests.subList(round * turn, (round + 1) * turn);
      PermitVerifier onSmall = traffic.verifier(stores.holding(1000));
      rounds[round] = nanos(onLarge, some, callers) / nanos(onSmall, some, callers);
    }
    Ratio.of(rounds)
        .atMost(1.5, name + ": a verified request with a million live ids, over a thousand");
    double[] waits = waitsWhilePurging(large);
    Ratio.of(waits[waits.length * 99 / 100])
        .show(name + ": the 99th percentile of a reserve and complete while those are purged, ms");
    Ratio.of(waits[waits.length - 1]).atMost(50, name + ": the longest of them, ms");
  }

  private static ConsumeStore inMemory(int records) throws Exception {
    ConsumeStore store = MemoryConsumeStore.withCapacity(2 * MILLION);
    Ratio.times(records, () -> Records.reserveAndComplete(store, NOW)).run();
    return store;
  }

  /** The rows go in with one commit: through the store, a million would take minutes. */
  private static ConsumeStore onSqlite(Path file, int records) throws SQLException {
    Records.jdbcStore().sqlite(file).close();
    try (Connection bare =
            DriverManager.getConnection(
                "jdbc:sqlite:" + file + "?cache_size=-1000000&jdbc.get_generated_keys=false");
        PreparedStatement insert = bare.prepareStatement(Records.INSERT);
        PreparedStatement update = bare.prepareStatement(Records.UPDATE)) {
      bare.setAutoCommit(false);
      for (int i = 0; i < records; i++) {
        Reservation record = Records.next(NOW);
        Records.insert(insert, record);
        Records.update(update, record);
      }
      bare.commit();
    }
    return Records.jdbcStore().sqlite(file);
  }

  private static double nanos(PermitVerifier verifier, List<Traffic.Sent> requests, int callers)
      throws Exception {
    return Ratio.nanos(
        () ->
            Callers.run(
                callers,
                requests.size(),
                i -> VerifiedRequest.carryOut(verifier, requests.get(i))));
  }

  /** Returns milliseconds, in rising order. */
  private static double[] waitsWhilePurging(ConsumeStore store) throws Exception {
    Instant later = NOW.plus(Duration.ofDays(2));
    CompletableFuture<Long> purge = CompletableFuture.supplyAsync(() -> store.purge(later));
    DoubleStream.Builder waits = DoubleStream.builder();
    do {
      waits.add(Ratio.nanos(() -> Records.reserveAndComplete(store, later)) / 1e6);
      LockSupport.parkNanos(100_000);
    } while (!purge.isDone());
    if (purge.join() == 0) {
      throw new IllegalStateException("nothing was purged");
    }
    return waits.build().sorted().toArray();
  }
}
