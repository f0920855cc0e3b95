package dev.boundpermit.verifier.store;

import dev.boundpermit.core.internal.sql.MySqlConnections;
import dev.boundpermit.core.internal.sql.Schemas;
import dev.boundpermit.core.internal.sql.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;

/**
 * Checks the server, and creates the store in MySQL or MariaDB. Each statement that creates a table
 * commits, so a node may have stopped half way, and the next one finishes its work.
 */
final class MySqlStartUp {
  private static final String ADVICE =
      "the store's tables are not there; a verifier creates them, or mysql-2.sql does";
  private static final Duration LOCK_TIMEOUT = Duration.ofMinutes(1);

  private MySqlStartUp() {}

  /** Returns whether the store was created. */
  static boolean run(Sql sql, SchemaSetup opening) throws SQLException {
    if (!sql.query("SELECT 1 FROM DUAL WHERE database() IS NOT NULL", ResultSet::next)) {
      throw new SQLException("the data source names no database");
    } else if (opening.forOperator()) {
      if (!hasRows(sql, "boundpermit_store")) {
        throw new SQLException(ADVICE);
      }
      MySqlServerState.read(sql);
      return false;
    }
    MySqlServerState.requireSupported(sql, true);
    sql.connection()
        .setNetworkTimeout(Runnable::run, (int) LOCK_TIMEOUT.multipliedBy(2).toMillis());
    if (sql.first(
                "SELECT get_lock('boundpermit', " + LOCK_TIMEOUT.toSeconds() + ')',
                row -> row.getInt(1))
            .orElse(0)
        != 1) {
      throw new SQLException("another node has been opening the store for a minute");
    }
    try {
      return prepare(sql, opening);
    } finally {
      sql.update("DO release_lock('boundpermit')");
    }
  }

  private static boolean prepare(Sql sql, SchemaSetup opening) throws SQLException {
    if (!hasRows(sql, "boundpermit_store")) {
      create(sql, opening);
    }
    MySqlServerState server = MySqlServerState.read(sql);
    MySqlServerState.requireInnoDb(sql);
    if (!sql.query("SELECT 1 FROM boundpermit_store WHERE history IS NULL", ResultSet::next)) {
      return false;
    }
    server.requirePrimary();
    // The store is dated from now, because these tables may be a dump from before its first use.
    sql.update(
        "UPDATE boundpermit_store SET created_at = ?, history = ? WHERE format_version = ?",
        opening.clock().instant().getEpochSecond(),
        sql.first("SELECT " + MySqlServerState.HISTORY, row -> row.getBytes(1)).orElseThrow(),
        ReservationTable.VERSION);
    return true;
  }

  private static void create(Sql sql, SchemaSetup opening) throws SQLException {
    if (hasRows(sql, "boundpermit_reservation")) {
      throw new SQLException(
          "the store is damaged: it has records, and boundpermit_store has no row");
    } else if (!opening.createTables()) {
      throw new SQLException(ADVICE);
    } else if (sql.query(
        "SELECT 1 FROM DUAL WHERE @@GLOBAL.read_only NOT IN ('0', 'OFF')", ResultSet::next)) {
      throw new SQLException("the server is read-only, and " + ADVICE, MySqlConnections.READ_ONLY);
    }
    try {
      Schemas.createOneByOne(
          sql.connection(), MySqlStartUp.class.getResourceAsStream("mysql-2.sql"));
    } catch (SQLException e) {
      throw new SQLException(ADVICE + ". It failed here: " + e.getMessage(), e.getSQLState(), e);
    }
  }

  private static boolean hasRows(Sql sql, String table) throws SQLException {
    return MySqlServerState.engineOf(sql, table).isPresent()
        && sql.query("SELECT 1 FROM " + table + " LIMIT 1", ResultSet::next);
  }
}
