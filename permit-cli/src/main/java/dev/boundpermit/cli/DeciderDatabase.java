package dev.boundpermit.cli;

import com.zaxxer.hikari.HikariDataSource;
import dev.boundpermit.core.internal.text.DatabaseUrls;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.decider.Decider;
import java.nio.file.Path;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option that names a decider's database. */
final class DeciderDatabase {
  private static final String KINDS = "a SQLite file, or jdbc:postgresql://HOST/DATABASE?user=NAME";

  @Option(
      names = "--db",
      paramLabel = "FILE-OR-JDBC-URL",
      description =
          "The decider's database: "
              + KINDS
              + ". Default: PERMIT_DB, which keeps a password off the command line.")
  private @Nullable String given;

  interface Use<T> {
    T of(Decider decider) throws Exception;
  }

  /** Opens it for reading. */
  <T> T with(Use<T> use) throws Exception {
    return with(Decider.builder(), use);
  }

  <T> T with(Decider.Builder settings, Use<T> use) throws Exception {
    return open(settings, (decider, file) -> use.of(decider), (decider, pool) -> use.of(decider));
  }

  /** A use that also needs the place in which the decider is kept. */
  interface UseIn<P, T> {
    T of(Decider decider, P place) throws Exception;
  }

  <T> T open(Decider.Builder settings, UseIn<Path, T> inSqlite, UseIn<DataSource, T> inPostgres)
      throws Exception {
    String place = given == null ? System.getenv().getOrDefault("PERMIT_DB", "") : given;
    if (!isGiven()) {
      throw new FormatException("--db is missing; it takes " + KINDS);
    } else if (DatabaseUrls.isPostgres(place)) {
      try (HikariDataSource pool = ConnectionPools.postgres("--db", place);
          Decider decider = settings.postgres(pool)) {
        return inPostgres.of(decider, pool);
      }
    }
    String file = DatabaseUrls.sqliteFile(place).map(Path::toString).orElse(place);
    if (file.isEmpty()
        || file.matches(
            "(?s)(jdbc|sqlite3?|postgres|postgresql):.*|\\w+://.*|.*\\b(host|dbname|user|password)=.*")) {
      throw new FormatException("--db takes " + KINDS);
    }
    try (Decider decider = settings.sqlite(Path.of(file))) {
      return inSqlite.of(decider, Path.of(file));
    }
  }

  boolean isGiven() {
    return given != null || System.getenv("PERMIT_DB") != null;
  }

  /** Spells the option for a command that is suggested, with no password in it. */
  String spelled() {
    return given == null ? "" : " --db " + (DatabaseUrls.isPostgres(given) ? "URL" : given);
  }
}
