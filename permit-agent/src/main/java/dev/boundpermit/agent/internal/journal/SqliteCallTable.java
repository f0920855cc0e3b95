package dev.boundpermit.agent.internal.journal;

import dev.boundpermit.core.internal.sql.Schemas;
import dev.boundpermit.core.internal.sql.Sql;
import dev.boundpermit.core.internal.sql.SqliteFile;
import dev.boundpermit.core.internal.text.Text;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Keeps calls in a SQLite file, which the processes of one machine may share. */
public final class SqliteCallTable implements CallTable {
  private static final int VERSION = 1;
  private static final int MOST_DELETED_AT_ONCE = 500;
  private static final Duration TIMEOUT = Duration.ofSeconds(10);
  private static final String SELECT =
      "SELECT id, scope, idempotency_key, repeated_by, owner, due_at, expires_at, call"
          + " FROM permit_calls WHERE ";

  private static final List<String> COLUMNS =
      List.of(
          "id",
          "scope",
          "idempotency_key",
          "repeated_by",
          "owner",
          "due_at",
          "expires_at",
          "is_owed",
          "call");

  /** One keeps keys unique, and a query names the other. */
  private static final List<String> INDEXES =
      List.of("permit_calls_by_key", "permit_calls_by_owner");

  private final SqliteFile file;

  public SqliteCallTable(Path path) {
    file = SqliteFile.open(path, TIMEOUT, JournalException::new, SqliteCallTable::setUp);
  }

  public static SqliteCallTable existing(Path path) {
    if (!Files.isRegularFile(path)) {
      throw new JournalException(Text.printable(path + ": there is no such journal"), null);
    }
    return new SqliteCallTable(path);
  }

  private static boolean setUp(Sql sql) throws SQLException {
    List<String> tables =
        sql.list("SELECT name FROM sqlite_master WHERE type = 'table'", row -> row.getString(1));
    if (tables.isEmpty()) {
      Schemas.create(sql.connection(), SqliteCallTable.class.getResourceAsStream("journal-1.sql"));
    } else if (!tables.contains("permit_calls_version")) {
      throw new SQLException("this database is not an agent's journal");
    }
    int version =
        sql.first("SELECT version FROM permit_calls_version", row -> row.getInt(1)).orElse(0);
    if (version != VERSION) {
      throw new SQLException(
          "the journal has version " + version + ", and this release reads version " + VERSION);
    }
    List<String> columns =
        sql.list("SELECT name FROM pragma_table_info('permit_calls')", row -> row.getString(1));
    List<String> indexes =
        sql.list("SELECT name FROM pragma_index_list('permit_calls')", row -> row.getString(1));
    if (!columns.equals(COLUMNS) || !indexes.containsAll(INDEXES)) {
      throw new SQLException("the journal's tables are not those of version " + VERSION);
    }
    return true;
  }

  /** Returns the calls of every scope that have not ended, are in doubt, or have work left. */
  public List<CallRecord> unfinished() {
    return file
        .read(
            sql ->
                sql.list(
                    SELECT + "expires_at IS NULL OR repeated_by IS NOT NULL", SqliteCallTable::row))
        .stream()
        .map(CallRow::read)
        .filter(call -> call.ending == null || call.isInDoubt() || !call.tasks.isEmpty())
        .toList();
  }

  @Override
  public <T> T transaction(Work<T> work) {
    return file.transaction(sql -> work.on(new SqlRows(sql)));
  }

  @Override
  public <T> T unsyncedTransaction(Work<T> work) {
    return file.unsyncedTransaction(sql -> work.on(new SqlRows(sql)));
  }

  @Override
  public <T> T read(Work<T> work) {
    return file.read(sql -> work.on(new SqlRows(sql)));
  }

  @Override
  public void close() {
    file.close();
  }

  private static CallRow row(ResultSet row) throws SQLException {
    return new CallRow(
        row.getString(1),
        row.getString(2),
        row.getString(3),
        row.getString(4),
        row.getString(5),
        time(row, 6),
        time(row, 7),
        row.getBytes(8));
  }

  private static @Nullable Instant time(ResultSet row, int column) throws SQLException {
    long millis = row.getLong(column);
    return row.wasNull() ? null : Instant.ofEpochMilli(millis);
  }

  private static @Nullable Long millis(@Nullable Instant time) {
    return time == null ? null : time.toEpochMilli();
  }

  private record SqlRows(Sql sql) implements Rows {
    @Override
    public Optional<CallRow> byId(String id) throws SQLException {
      return sql.first(SELECT + "id = ?", SqliteCallTable::row, id);
    }

    @Override
    public Optional<CallRow> byKey(String scope, String key) throws SQLException {
      return sql.first(
          SELECT + "scope = ? AND idempotency_key = ?", SqliteCallTable::row, scope, key);
    }

    @Override
    public Optional<CallRow> byFingerprint(String scope, String fingerprint) throws SQLException {
      return sql.first(
          SELECT + "repeated_by = ? AND scope = ? ORDER BY rowid LIMIT 1",
          SqliteCallTable::row,
          fingerprint,
          scope);
    }

    @Override
    public Map<String, String> owners(String scope) throws SQLException {
      return sql
          .list(
              "SELECT id, owner FROM permit_calls INDEXED BY permit_calls_by_owner"
                  + " WHERE owner IS NOT NULL AND scope = ?",
              row -> Map.entry(row.getString(1), row.getString(2)),
              scope)
          .stream()
          .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    @Override
    public List<String> due(String scope, Instant now, int most) throws SQLException {
      return sql.list(
          "SELECT id FROM permit_calls WHERE due_at <= ? AND owner IS NULL AND scope = ?"
              + " ORDER BY due_at LIMIT ?",
          row -> row.getString(1),
          now.toEpochMilli(),
          scope,
          most);
    }

    @Override
    public void add(CallRow row) throws SQLException {
      sql.update(
          "INSERT INTO permit_calls VALUES (?, ?, ?, ?, ?, ?, ?, 0, ?)",
          row.id(),
          row.scope(),
          row.key(),
          row.repeatedBy(),
          row.owner(),
          millis(row.dueAt()),
          millis(row.expiresAt()),
          row.call());
    }

    @Override
    public boolean replace(CallRow row, @Nullable String owner) throws SQLException {
      return 1
          == sql.update(
              "UPDATE permit_calls SET repeated_by = ?, owner = ?, due_at = ?, expires_at = ?,"
                  + " call = ? WHERE id = ? AND owner IS ?",
              row.repeatedBy(),
              row.owner(),
              millis(row.dueAt()),
              millis(row.expiresAt()),
              row.call(),
              row.id(),
              owner);
    }

    @Override
    public void setOwed(String id, boolean isOwed) throws SQLException {
      sql.update("UPDATE permit_calls SET is_owed = ? WHERE id = ?", isOwed ? 1L : 0L, id);
    }

    @Override
    public boolean isOwed(String id) throws SQLException {
      return sql.first("SELECT 1 FROM permit_calls WHERE id = ? AND is_owed", row -> true, id)
          .isPresent();
    }

    @Override
    public void delete(String id, @Nullable String owner) throws SQLException {
      sql.update("DELETE FROM permit_calls WHERE id = ? AND owner IS ?", id, owner);
    }

    @Override
    public boolean deleteExpired(Instant now) throws SQLException {
      return MOST_DELETED_AT_ONCE
          == sql.update(
              "DELETE FROM permit_calls WHERE rowid IN"
                  + " (SELECT rowid FROM permit_calls WHERE expires_at <= ? LIMIT ?)",
              now.toEpochMilli(),
              MOST_DELETED_AT_ONCE);
    }
  }
}
