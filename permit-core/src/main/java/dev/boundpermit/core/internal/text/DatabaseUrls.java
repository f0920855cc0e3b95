package dev.boundpermit.core.internal.text;

import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells which kind of database a URL names. The rest of the URL is for that database's client. */
public final class DatabaseUrls {
  /**
   * Parameters and in-memory databases are left out, since they could turn durability off. So is
   * {@code //name}, which looks like a relative path and is one in the root folder.
   */
  private static final Pattern SQLITE = Pattern.compile("jdbc:sqlite:(?!file:|//[^/])([^:?][^?]*)");

  private DatabaseUrls() {}

  /** Returns the file of a URL in the form {@code jdbc:sqlite:FILE}. */
  public static Optional<Path> sqliteFile(String url) {
    Matcher sqlite = SQLITE.matcher(url);
    return sqlite.matches() ? Optional.of(Path.of(sqlite.group(1))) : Optional.empty();
  }

  public static boolean isPostgres(String url) {
    return url.startsWith("jdbc:postgresql:");
  }

  public static boolean isMySql(String url) {
    return url.startsWith("jdbc:mysql:") || url.startsWith("jdbc:mariadb:");
  }

  public static boolean isRedis(String url) {
    return url.startsWith("redis://") || url.startsWith("rediss://");
  }
}
