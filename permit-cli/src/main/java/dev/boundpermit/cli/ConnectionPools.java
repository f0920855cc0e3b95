package dev.boundpermit.cli;

import com.zaxxer.hikari.HikariDataSource;
import dev.boundpermit.core.internal.text.FormatException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.mariadb.jdbc.MariaDbDataSource;
import org.postgresql.ds.PGSimpleDataSource;

/** The connections to the SQL server that an option names. A URL is never shown. */
final class ConnectionPools {
  private static final int CONNECTIONS = 16;

  /**
   * The driver's and the server's messages quote the host, the database and the user, so a password
   * must not be able to slip into one of them.
   */
  private static final Pattern MYSQL =
      Pattern.compile("jdbc:(?:mysql|mariadb)(://[\\w.:,\\[\\]-]+/[^?@;&=/]+(?:\\?.*)?)");

  private ConnectionPools() {}

  @SuppressWarnings("UnusedException") // The driver's message has the URL.
  static HikariDataSource postgres(String option, String url) {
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
    return pool(server);
  }

  /** MariaDB's driver serves both products. */
  @SuppressWarnings("UnusedException") // The driver's message has the URL.
  static HikariDataSource mysql(String option, String url) {
    String form =
        option + " is not a URL such as jdbc:mysql://HOST/DATABASE?user=NAME&password=WORD";
    Matcher parts = MYSQL.matcher(url);
    if (!parts.matches()) {
      throw new FormatException(form);
    }
    try {
      MariaDbDataSource server = new MariaDbDataSource("jdbc:mariadb" + parts.group(1));
      if (Objects.toString(server.getUser(), "").matches(".*[=:;?].*")) {
        throw new FormatException(form);
      }
      return pool(server);
    } catch (SQLException | IllegalArgumentException e) {
      throw new FormatException(form + ", or has a parameter with a wrong value");
    }
  }

  private static HikariDataSource pool(DataSource server) {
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
