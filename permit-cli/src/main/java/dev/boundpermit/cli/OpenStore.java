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
import org.postgresql.ds.PGSimpleDataSource;

/** The store that a URL names. A URL is never shown: it may hold a password. */
record OpenStore(ConsumeStore store, Runnable closer) implements AutoCloseable {
  static final String KINDS =
      "jdbc:sqlite:FILE, jdbc:postgresql://HOST/DATABASE?user=NAME or redis://HOST";

  private static final Pattern SQLITE = Pattern.compile("jdbc:sqlite:(?!file:)([^:?][^?]*)");
  private static final int CONNECTIONS = 16;

  /**
   * @param create false for an operator, to whom a new, empty store would say that all is well
   */
  static OpenStore open(String url, boolean create, boolean assumeDurable) throws IOException {
    Matcher sqlite = SQLITE.matcher(url);
    if (sqlite.matches()) {
      return sqlite(Path.of(sqlite.group(1)), create);
    } else if (url.startsWith("jdbc:postgresql:")) {
      return postgres(url, create);
    } else if (url.matches("(?s)rediss?://.*")) {
      RedisConsumeStore store =
          RedisConsumeStore.builder().create(create).assumeDurable(assumeDurable).connect(url);
      return new OpenStore(store, store::close);
    }
    throw new FormatException("--store takes " + KINDS + ", and jdbc:sqlite: takes no parameters");
  }

  static OpenStore sqlite(Path file, boolean create) throws IOException {
    if (!create && !Files.exists(file)) {
      throw new NoSuchFileException(file.toString());
    }
    JdbcConsumeStore store = JdbcConsumeStore.builder().createTables(create).sqlite(file);
    return new OpenStore(store, store::close);
  }

  @Override
  public void close() {
    closer.run();
  }

  @SuppressWarnings("UnusedException") // The driver's message has the URL.
  private static OpenStore postgres(String url, boolean create) {
    // The driver would log a URL that it cannot parse.
    java.util.logging.Logger.getLogger("org.postgresql").setUseParentHandlers(false);
    PGSimpleDataSource server = new PGSimpleDataSource();
    try {
      server.setUrl(url);
    } catch (IllegalArgumentException e) {
      throw new FormatException(
          "--store is not a URL such as jdbc:postgresql://HOST/DATABASE?user=NAME");
    }
    if (server.getServerNames()[0].contains("@")) {
      throw new FormatException(
          "PostgreSQL's URL takes the user and the password as ?user=NAME&password=WORD");
    }
    HikariDataSource pool = new HikariDataSource();
    pool.setDataSource(server);
    pool.setMaximumPoolSize(CONNECTIONS);
    pool.setMinimumIdle(1);
    pool.setConnectionTimeout(Duration.ofSeconds(5).toMillis());
    try {
      return new OpenStore(
          JdbcConsumeStore.builder().createTables(create).postgres(pool), pool::close);
    } catch (RuntimeException e) {
      pool.close();
      throw e;
    }
  }
}
