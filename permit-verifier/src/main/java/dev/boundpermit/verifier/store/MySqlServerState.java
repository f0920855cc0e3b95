package dev.boundpermit.verifier.store;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.sql.MySqlConnections;
import dev.boundpermit.core.internal.sql.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * The settings of the MySQL or MariaDB server that runs a transaction. They are read in each one,
 * since they can be changed at any time, and a failover leads to another server.
 *
 * @param notDurable why a commit could be lost in a power cut; empty if it could not
 * @param maxValueBytes the most bytes that the values of one statement may have
 */
record MySqlServerState(boolean isReadOnly, String notDurable, long maxValueBytes) {
  /** What {@link #of} reads. */
  static final String COLUMNS =
      """
      format_version, @@GLOBAL.read_only AS is_read_only, @@GLOBAL.innodb_read_only AS is_reader,
        @@GLOBAL.innodb_flush_log_at_trx_commit AS flush_log, @@GLOBAL.log_bin AS has_binlog,
        @@GLOBAL.sync_binlog AS sync_binlog, @@SESSION.max_allowed_packet AS max_packet""";

  /**
   * A text that a restart leaves as it is, and that changes when records may have been lost. A
   * replica has another id than its primary, and a restored dump has a newer table. Only MySQL has
   * a server_uuid, and only MySQL runs that comment.
   */
  static final String HISTORY =
      """
      CAST(concat('server=', @@GLOBAL.server_id, /*!80000 '/', @@GLOBAL.server_uuid, */ ' table=', coalesce(
        (SELECT concat(engine, '/', unix_timestamp(create_time)) FROM information_schema.tables
          WHERE table_schema = database() AND table_name = 'boundpermit_reservation'), 'hidden')) AS BINARY)""";

  /** Room for a statement's own text. */
  private static final int STATEMENT_BYTES = 4096;

  private static final int LEAST_PACKET = 1024 * 1024;

  /** Reads the state, and fails if the store is of another version. */
  @CanIgnoreReturnValue
  static MySqlServerState read(Sql sql) throws SQLException {
    return sql.query("SELECT " + COLUMNS + " FROM boundpermit_store", MySqlServerState::of);
  }

  /**
   * Does the same in a caller's transaction. Under SERIALIZABLE a read locks what it finds, so this
   * one looks only for the version after the reservation's, and leaves the store's row free for a
   * purge. For a range of versions, MySQL would scan so small a table.
   */
  static MySqlServerState readWithoutLocking(Sql sql) throws SQLException {
    return sql.query(
        """
        SELECT %s FROM (SELECT coalesce(
          (SELECT format_version FROM boundpermit_store WHERE format_version = %s), %s) AS format_version) found"""
            .formatted(COLUMNS, ReservationTable.VERSION + 1, ReservationTable.VERSION),
        MySqlServerState::of);
  }

  /** Moves to a row that has {@link #COLUMNS}, and reads it. */
  static MySqlServerState of(ResultSet row) throws SQLException {
    ReservationTable.version(row);
    return new MySqlServerState(
        isOn(row.getString("is_read_only")) || isOn(row.getString("is_reader")),
        notDurable(
            row.getString("flush_log"), row.getString("has_binlog"), row.getString("sync_binlog")),
        // A driver may send each byte as two hex digits.
        (row.getLong("max_packet") - STATEMENT_BYTES) / 2);
  }

  /** A replica would answer with stale records, and lets a privileged user write. */
  void requirePrimary() throws SQLException {
    if (isReadOnly) {
      throw new SQLException("the server is read-only", MySqlConnections.READ_ONLY);
    }
  }

  void requireDurable() throws SQLException {
    require(notDurable.isEmpty(), notDurable);
  }

  /**
   * Fails if no store can be safe on this server.
   *
   * @param mustBeDurable whether its commits must also survive a power cut
   */
  static void requireSupported(Sql sql, boolean mustBeDurable) throws SQLException {
    Map<String, String> settings = new HashMap<>();
    sql.list(
            """
            SHOW VARIABLES WHERE Variable_name IN ('version', 'wsrep_on', 'wsrep_provider', 'group_replication_group_name',
              'group_replication_single_primary_mode', 'log_bin', 'binlog_format', 'sync_binlog',
              'innodb_flush_log_at_trx_commit', 'max_allowed_packet')""",
            row -> Map.entry(row.getString(1), Objects.toString(row.getString(2), "")))
        .forEach(entry -> settings.put(entry.getKey(), entry.getValue()));
    UnaryOperator<String> setting = name -> settings.getOrDefault(name, "");
    String version = setting.apply("version");
    require(
        !version.matches(version.contains("MariaDB") ? "(5|10\\.[0-5])\\..*" : "[0-7]\\..*"),
        "the store needs MySQL 8.0 or MariaDB 10.6, or a later one, and this is " + version);
    require(
        setting.apply("wsrep_on").equals("OFF")
            || setting.apply("wsrep_provider").matches("|(?i)none"),
        "the server is in a Galera cluster, where each node takes writes and may read stale records; use a single primary");
    require(
        setting.apply("group_replication_group_name").isEmpty()
            || isOn(setting.apply("group_replication_single_primary_mode")),
        "each member of the server's group takes writes; set group_replication_single_primary_mode to ON");
    require(
        !isOn(setting.apply("log_bin")) || !setting.apply("binlog_format").equals("STATEMENT"),
        "binlog_format is STATEMENT, which cannot log the store's transactions; set it to ROW or MIXED");
    require(
        Long.parseLong(settings.getOrDefault("max_allowed_packet", "0")) >= LEAST_PACKET,
        "max_allowed_packet must be at least 1M");
    String notDurable =
        notDurable(
            setting.apply("innodb_flush_log_at_trx_commit"),
            setting.apply("log_bin"),
            setting.apply("sync_binlog"));
    require(!mustBeDurable || notDurable.isEmpty(), notDurable);
  }

  /** Fails if a table has no transactions, as when the server has put in another engine. */
  static void requireInnoDb(Sql sql) throws SQLException {
    for (String table : List.of("boundpermit_reservation", "boundpermit_store")) {
      String engine =
          engineOf(sql, table)
              .orElseThrow(
                  () -> new SQLException("the store is damaged: " + table + " is not there"));
      require(
          engine.equals("InnoDB"),
          table + " has the storage engine " + engine + ", and must have InnoDB");
    }
  }

  /** Returns a table's storage engine; empty if there is no such table. */
  static Optional<String> engineOf(Sql sql, String table) throws SQLException {
    return sql.first(
        "SELECT engine FROM information_schema.tables WHERE table_schema = database() AND table_name = ?",
        row -> Objects.toString(row.getString(1), "none"),
        table);
  }

  /**
   * MariaDB's 3 syncs more than 1 does. With a binary log, recovery rolls back each transaction
   * that the log lacks, even one that InnoDB had synced.
   */
  private static String notDurable(String flushLog, String hasBinlog, String syncBinlog) {
    String wrong =
        !flushLog.matches("[13]")
            ? "innodb_flush_log_at_trx_commit is " + flushLog
            : isOn(hasBinlog) && !syncBinlog.equals("1") ? "sync_binlog is " + syncBinlog : "";
    return wrong.isEmpty()
        ? ""
        : wrong + ", so a power cut could make a used permit work again; set it to 1";
  }

  private static boolean isOn(String value) {
    return !value.matches("|0|OFF");
  }

  private static void require(boolean holds, String otherwise) throws SQLException {
    if (!holds) {
      throw new SQLException(otherwise);
    }
  }
}
