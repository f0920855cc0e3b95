package dev.boundpermit.decider;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.sql.Schemas;
import dev.boundpermit.core.internal.sql.Sql;
import java.security.SecureRandom;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;

/**
 * Brings a database to this release's format. Version N is made by tables-N.sql and DIALECT-N.sql.
 */
final class Migrations {
  static final int LATEST = 1;
  private static final int SALT_BYTES = 32;

  private Migrations() {}

  /** Returns the version that was found. */
  @CanIgnoreReturnValue
  static int apply(Sql sql, String dialect, String findsTables, boolean create)
      throws SQLException {
    int found =
        sql.query(findsTables, ResultSet::next)
            ? sql.first("SELECT format_version FROM boundpermit_decider", row -> row.getInt(1))
                .orElse(Integer.MAX_VALUE)
            : 0;
    if (found == 0 && !create) {
      throw new SQLException(
          "it holds no decider; one is made when it is first opened with policies");
    }
    for (int version = found; version < LATEST; version++) {
      for (String script : List.of("tables", dialect)) {
        Schemas.create(
            sql.connection(),
            Migrations.class.getResourceAsStream(script + '-' + (version + 1) + ".sql"));
      }
      sql.update("UPDATE boundpermit_decider SET format_version = ?", version + 1);
    }
    if (found == 0) {
      byte[] salt = new byte[SALT_BYTES];
      new SecureRandom().nextBytes(salt);
      sql.update(
          "INSERT INTO boundpermit_decider VALUES (?, ?, 'Z', 0)",
          LATEST,
          HexFormat.of().formatHex(salt));
    }
    require(Math.max(found, LATEST));
    return found;
  }

  static void require(int version) throws SQLException {
    if (version != LATEST) {
      throw new SQLException(
          "the decider has format version " + version + ", and this release reads " + LATEST);
    }
  }
}
