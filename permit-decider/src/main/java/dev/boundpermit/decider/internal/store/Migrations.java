package dev.boundpermit.decider.internal.store;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.sql.Schemas;
import dev.boundpermit.core.internal.sql.Sql;
import java.security.SecureRandom;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;

/**
 * Creates the tables, or upgrades them to this release's format. The scripts tables-N.sql and
 * DIALECT-N.sql upgrade a database to format version N.
 */
final class Migrations {
  static final int LATEST = 4;

  /** The first format version that has anchors. */
  static final int WITH_ANCHORS = 4;

  private static final int SALT_BYTES = 32;

  private Migrations() {}

  /**
   * Returns the version that was found. Without {@code create} nothing is changed, so that reading
   * an older database leaves it as it is.
   */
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
    if (create && found < LATEST) {
      upgrade(sql, dialect, found);
    }
    if (found == 0) {
      byte[] salt = new byte[SALT_BYTES];
      new SecureRandom().nextBytes(salt);
      sql.update(
          "INSERT INTO boundpermit_decider VALUES (?, ?, 'Z', 0)",
          LATEST,
          HexFormat.of().formatHex(salt));
    }
    require(found == 0 ? LATEST : found);
    return found;
  }

  private static void upgrade(Sql sql, String dialect, int found) throws SQLException {
    if (found > 0 && dialect.equals("postgresql")) {
      // Indexing a long ledger may take longer than a call is allowed to.
      sql.connection().setNetworkTimeout(Runnable::run, 0);
      // Every writer locks this table first, so one that is still running cannot deadlock with us.
      sql.update("LOCK TABLE boundpermit_decider");
    }
    for (int version = found + 1; version <= LATEST; version++) {
      for (String script : List.of("tables", dialect)) {
        Schemas.create(
            sql.connection(),
            Migrations.class.getResourceAsStream(script + '-' + version + ".sql"));
      }
    }
    if (found == 1) {
      ApprovalEventTable.index(sql);
    }
    // This comes last because PostgreSQL refuses to update a table that is published for logical
    // replication until the scripts have given it a primary key.
    sql.update("UPDATE boundpermit_decider SET format_version = ?", LATEST);
  }

  static void require(int version) throws SQLException {
    if (version < 1 || version > LATEST) {
      throw new SQLException(
          "the decider has format version " + version + ", and this release reads 1 to " + LATEST);
    }
  }
}
