package dev.boundpermit.benchmarks;

import com.zaxxer.hikari.HikariDataSource;
import dev.boundpermit.fixtures.PostgresServer;
import dev.boundpermit.fixtures.RedisServer;
import dev.boundpermit.fixtures.StoreServer;
import dev.boundpermit.redis.RedisConsumeStore;
import dev.boundpermit.verifier.store.Reservation;
import io.lettuce.core.RedisClient;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.api.sync.RedisCommands;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.util.List;

/** The stores on PostgreSQL and Redis, beside the least that those servers could be asked to do. */
final class ServerSpeed {
  private static final int TURN = 1024;

  private ServerSpeed() {}

  static void run(Path unusedFolder) throws Exception {
    postgres();
    redis();
  }

  private static void postgres() throws Exception {
    try (StoreServer server = PostgresServer.started();
        HikariDataSource pool = new HikariDataSource()) {
      pool.setJdbcUrl(server.url());
      pool.setMaximumPoolSize(16);
      Ratio.Side ours = Records.byAllCallers(TURN, Records.jdbcStore().postgres(pool));
      Callers.Call bare =
          i -> {
            Reservation record = Records.next(Traffic.NOW);
            try (Connection connection = pool.getConnection();
                PreparedStatement insert = connection.prepareStatement(Records.INSERT)) {
              Records.insert(insert, record);
            }
            try (Connection connection = pool.getConnection();
                PreparedStatement update = connection.prepareStatement(Records.UPDATE)) {
              Records.update(update, record);
            }
          };
      Ratio.byTurns(ours, () -> Callers.run(Records.CALLERS, TURN, bare), 10, 7)
          .atLeast(
              1, "PostgreSQL: reserve and complete, 64 callers, over a bare insert and update");
    }
  }

  private static void redis() throws Exception {
    try (StoreServer server = RedisServer.started();
        RedisConsumeStore store =
            RedisConsumeStore.builder()
                .clock(Traffic.CLOCK)
                .assumeFirstStart(true)
                .connect(server.url());
        RedisClient client = RedisClient.create(server.url())) {
      RedisCommands<String, String> redis = client.connect().sync();
      String setOnce = redis.scriptLoad("return redis.call('HSETNX', KEYS[1], ARGV[1], ARGV[2])");
      String value = "v".repeat(250);
      Callers.Call bare =
          i -> {
            String key = Records.next(Traffic.NOW).key();
            for (String hash : List.of("reserved", "completed")) {
              if (!redis.<Boolean>evalsha(
                  setOnce, ScriptOutputType.BOOLEAN, new String[] {hash}, key, value)) {
                throw new IllegalStateException("Redis did not take a new record");
              }
            }
          };
      Ratio.byTurns(
              Records.byAllCallers(TURN, store),
              () -> Callers.run(Records.CALLERS, TURN, bare),
              10,
              5)
          .atLeast(0.9, "Redis: reserve and complete, 64 callers, over two scripts of one command");
    }
  }
}
