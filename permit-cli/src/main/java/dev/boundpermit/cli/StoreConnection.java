package dev.boundpermit.cli;

import com.zaxxer.hikari.HikariDataSource;
import dev.boundpermit.core.internal.text.DatabaseUrls;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.redis.RedisConsumeStore;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.JdbcConsumeStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.function.Function;
import javax.sql.DataSource;

/** The store that a URL names. A URL is never shown: it may hold a password. */
record StoreConnection(ConsumeStore store, Runnable closer) implements AutoCloseable {
  static final String KINDS =
      "jdbc:sqlite:FILE, jdbc:postgresql://HOST/DATABASE?user=NAME, the same with jdbc:mysql: or jdbc:mariadb:, or redis://HOST";

  static final Duration USUAL_RETENTION = Duration.ofDays(1);

  /** Who opens a store. */
  enum Use {
    /** A server creates a missing store, and migrates an old one. */
    SERVER,
    /** A single check does so too, and may use a permit that is older than a store it creates. */
    SINGLE_CHECK,
    /** An operator does neither: a new, empty store would say that all is well. */
    OPERATOR
  }

  static StoreConnection open(
      String url, Use use, boolean assumeDurable, Duration retention, Clock clock)
      throws IOException {
    JdbcConsumeStore.Builder jdbc =
        JdbcConsumeStore.builder()
            .forOperator(use == Use.OPERATOR)
            .assumeFirstStart(use == Use.SINGLE_CHECK)
            .retention(retention)
            .clock(clock);
    Path file = DatabaseUrls.sqliteFile(url).orElse(null);
    if (file != null) {
      if (use == Use.OPERATOR && !Files.exists(file)) {
        throw new NoSuchFileException(file.toString());
      }
      JdbcConsumeStore store = jdbc.sqlite(file);
      return new StoreConnection(store, store::close);
    } else if (DatabaseUrls.isPostgres(url)) {
      return pooled(ConnectionPools.postgres("--store", url), jdbc::postgres);
    } else if (DatabaseUrls.isMySql(url)) {
      return pooled(ConnectionPools.mysql("--store", url), jdbc::mysql);
    } else if (DatabaseUrls.isRedis(url)) {
      RedisConsumeStore store =
          RedisConsumeStore.builder()
              .forOperator(use == Use.OPERATOR)
              .assumeFirstStart(use == Use.SINGLE_CHECK)
              .assumeDurable(assumeDurable)
              .retention(retention)
              .clock(clock)
              .connect(url);
      return new StoreConnection(store, store::close);
    }
    throw new FormatException(
        "--store takes "
            + KINDS
            + (url.startsWith("jdbc:sqlite:")
                ? ", and jdbc:sqlite: takes a plain path, with no // before it and no parameters"
                : ""));
  }

  @Override
  public void close() {
    closer.run();
  }

  private static StoreConnection pooled(
      HikariDataSource pool, Function<DataSource, JdbcConsumeStore> opener) {
    try {
      JdbcConsumeStore store = opener.apply(pool);
      return new StoreConnection(
          store,
          () -> {
            store.close();
            pool.close();
          });
    } catch (RuntimeException e) {
      pool.close();
      throw e;
    }
  }
}
