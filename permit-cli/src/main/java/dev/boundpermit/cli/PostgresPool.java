package dev.boundpermit.cli;

import com.zaxxer.hikari.HikariDataSource;
import dev.boundpermit.core.internal.text.FormatException;
import java.time.Duration;
import org.postgresql.ds.PGSimpleDataSource;

/** The connections to the PostgreSQL that an option names. A URL is never shown. */
final class PostgresPool {
  private static final int CONNECTIONS = 16;

  private PostgresPool() {}

  @SuppressWarnings("UnusedException") // The driver's message has the URL.
  static HikariDataSource of(String option, String url) {
    // The driver would log a URL that it cannot parse.
    java.util.logging.Logger.getLogger("org.postgresql").setUseParentHandlers(false);
    PGSimpleDataSource server = new PGSimpleDataSource();
    try {
      server.setUrl(url);
    } catch (IllegalArgumentException e) {
      throw new FormatException(
          option + " is not a URL such as jdbc:postgresql://HOST/DATABASE?user=NAME");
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
    // Each connection that has gone silent costs this much before it is replaced.
    pool.setValidationTimeout(Duration.ofSeconds(1).toMillis());
    return pool;
  }
}
