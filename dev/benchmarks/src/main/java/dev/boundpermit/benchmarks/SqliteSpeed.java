package dev.boundpermit.benchmarks;

import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.JdbcConsumeStore;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import dev.boundpermit.verifier.store.Reservation;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.util.Arrays;

/** What group commit gains. */
final class SqliteSpeed {
  private static final int TURN = 1024;

  private SqliteSpeed() {}

  static void run(Path folder) throws Exception {
    Path bareFile = folder.resolve("bare.db");
    Records.jdbcStore().sqlite(bareFile).close();
    try (JdbcConsumeStore store = Records.jdbcStore().sqlite(folder.resolve("grouped.db"));
        Connection bare =
            DriverManager.getConnection(
                "jdbc:sqlite:" + bareFile + "?synchronous=FULL&jdbc.get_generated_keys=false");
        PreparedStatement insert = bare.prepareStatement(Records.INSERT);
        PreparedStatement update = bare.prepareStatement(Records.UPDATE)) {
      // One caller: more could only wait for it.
      Ratio.Side oneCommitEach =
          () -> {
            Reservation record = Records.next(Traffic.NOW);
            Records.insert(insert, record);
            Records.update(update, record);
          };
      Ratio.byTurns(Records.byAllCallers(TURN, store), Ratio.times(TURN, oneCommitEach), 8, 7)
          .atLeast(
              4, "SQLite: reserve and complete, 64 callers, times the rate of one commit per call");
    }
    Traffic traffic = new Traffic(4 * Traffic.USUAL_COUNT, Traffic.KIB, 8, null);
    double[] rounds = new double[10];
    for (int i = 0; i < rounds.length; i++) {
      try (JdbcConsumeStore store = Records.jdbcStore().sqlite(folder.resolve(i + ".db"))) {
        rounds[i] = nanos(traffic, MemoryConsumeStore.create()) / nanos(traffic, store);
      }
    }
    Ratio.of(Arrays.copyOfRange(rounds, 5, rounds.length))
        .atLeast(0.6, "SQLite: the whole check, 64 callers, over its rate on the memory store");
  }

  private static double nanos(Traffic traffic, ConsumeStore store) throws Exception {
    PermitVerifier verifier = traffic.verifier(store);
    return Ratio.nanos(
        () ->
            Callers.run(
                Records.CALLERS,
                traffic.requests.size(),
                i -> VerifiedRequest.carryOut(verifier, traffic.requests.get(i))));
  }
}
