package dev.boundpermit.cli;

import com.zaxxer.hikari.HikariDataSource;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.redis.RedisConsumeStore;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.JdbcConsumeStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The store that a URL names. A URL is never shown: it may hold a password. */
record OpenStore(ConsumeStore store, Runnable closer) implements AutoCloseable {
  static final String KINDS =
      "jdbc:sqlite:FILE, jdbc:postgresql://HOST/DATABASE?user=NAME or redis://HOST";

  private static final Pattern SQLITE = Pattern.compile("jdbc:sqlite:(?!file:)([^:?][^?]*)");

  static final Duration USUAL_RETENTION = Duration.ofDays(1);

  /**
   * @param create false for an operator, to whom a new, empty store would say that all is well
   */
  static OpenStore open(String url, boolean create, boolean assumeDurable, Duration retention)
      throws IOException {
    Matcher sqlite = SQLITE.matcher(url);
    if (sqlite.matches()) {
      return sqlite(Path.of(sqlite.group(1)), create, retention);
    } else if (url.startsWith("jdbc:postgresql:")) {
      return postgres(url, create, retention);
    } else if (url.matches("(?s)rediss?://.*")) {
      RedisConsumeStore store =
          RedisConsumeStore.builder()
              .create(create)
              .assumeDurable(assumeDurable)
              .retention(retention)
              .connect(url);
      return new OpenStore(store, store::close);
    }
    throw new FormatException("--store takes " + KINDS + ", and jdbc:sqlite: takes no parameters");
  }

  static OpenStore sqlite(Path file, boolean create, Duration retention) throws IOException {
    if (!create && !Files.exists(file)) {
      throw new NoSuchFileException(file.toString());
    }
    JdbcConsumeStore store =
        JdbcConsumeStore.builder().createTables(create).retention(retention).sqlite(file);
    return new OpenStore(store, store::close);
  }

  @Override
  public void close() {
    closer.run();
  }

  private static OpenStore postgres(String url, boolean create, Duration retention) {
    HikariDataSource pool = PostgresPool.of("--store", url);
    try {
      return new OpenStore(
          JdbcConsumeStore.builder().createTables(create).retention(retention).postgres(pool),
          pool::close);
    } catch (RuntimeException e) {
      pool.close();
      throw e;
    }
  }
}
