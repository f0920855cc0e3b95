package dev.boundpermit.verifier.store;

import dev.boundpermit.core.internal.sql.Schemas;
import dev.boundpermit.core.internal.sql.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Clock;

/**
 * How a SQL store is opened. Version N of its tables is made from version N-1 by DIALECT-N.sql.
 *
 * @param createTables whether the tables may be created and migrated
 * @param forOperator whether the store is left exactly as it is, in whatever version
 */
record SchemaSetup(boolean createTables, boolean forOperator, Clock clock) {
  /**
   * Brings the tables to this release's format, in a transaction that no other opener shares.
   *
   * @param findsTables a query that has a row if the tables are there
   * @return whether the store was created
   */
  boolean prepare(Sql sql, String dialect, String findsTables) throws SQLException {
    boolean isNew = !sql.query(findsTables, ResultSet::next);
    long found =
        isNew
            ? 0
            : sql.query("SELECT format_version FROM boundpermit_store", ReservationTable::version);
    if (found == ReservationTable.VERSION || (forOperator && !isNew)) {
      return false;
    }
    String advice =
        (isNew
                ? "the store's tables are not there; a verifier creates them, or %1$s-1.sql and then %1$s-2.sql do"
                : "the store has format version 1; apply %1$s-2.sql, which is in permit-verifier's jar")
            .formatted(dialect);
    if (!createTables || forOperator) {
      throw new SQLException(advice);
    }
    try {
      for (long next = found + 1; next <= ReservationTable.VERSION; next++) {
        Schemas.create(
            sql.connection(), SchemaSetup.class.getResourceAsStream(dialect + '-' + next + ".sql"));
      }
    } catch (SQLException e) {
      throw new SQLException(advice + ". It failed here: " + e.getMessage(), e.getSQLState(), e);
    }
    // The migration script cannot tell a new store from an existing one. Here we can, and an
    // existing store has lost nothing.
    sql.update(
        "UPDATE boundpermit_store SET created_at = ?",
        isNew ? clock.instant().getEpochSecond() : Long.MIN_VALUE);
    if (isNew) {
      sql.update("UPDATE boundpermit_store SET unprotected_through = ?", Long.MIN_VALUE);
    }
    return isNew;
  }
}
