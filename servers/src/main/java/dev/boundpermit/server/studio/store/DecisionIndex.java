package dev.boundpermit.server.studio.store;

import dev.boundpermit.core.internal.sql.Sql;
import dev.boundpermit.decider.PastDecision;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Answers the pages' questions about past decisions, each from a few entries of an index. */
public record DecisionIndex(StudioDatabase database) {
  private static final String SELECT =
      "SELECT " + IndexedDecision.COLUMNS + " FROM boundpermit_studio_decision ";

  /** What a decision can be selected by. The name is that of its column. */
  public enum Column {
    CALLER,
    ACTION_TYPE,
    VERDICT,
    VERSION,
    SOURCE,
    OUTCOME
  }

  /** An action type that was denied because no policy declared it. */
  public record Undeclared(String actionType, long requests, long lastId) {}

  /** Returns the start of a version's digest, which is enough to tell it from the others. */
  public static String shortVersion(String version) {
    return version.substring(0, Math.min(12, version.length()));
  }

  static Optional<IndexedDecision> find(Sql sql, long id) throws SQLException {
    return sql.first(SELECT + "WHERE id = ?", IndexedDecision::read, id);
  }

  public Optional<IndexedDecision> find(long id) {
    return database.read(sql -> find(sql, id));
  }

  /** Returns the latest decisions with these values, whose ids are below {@code before}. */
  public List<IndexedDecision> latest(Map<Column, String> wanted, long before, int most) {
    return database.read(sql -> select(sql, wanted, 0, before, most));
  }

  /**
   * Does the same for the decisions from one time and before another. It takes the ledger's order
   * for the order of time.
   */
  public List<IndexedDecision> latest(
      Map<Column, String> wanted,
      @Nullable Instant since,
      @Nullable Instant until,
      long before,
      int most) {
    return database.read(
        sql ->
            select(
                sql,
                wanted,
                since == null ? 0 : firstFrom(sql, since),
                until == null ? before : Math.min(before, firstFrom(sql, until)),
                most));
  }

  private static long firstFrom(Sql sql, Instant time) throws SQLException {
    return sql.first(
            "SELECT id FROM boundpermit_studio_decision WHERE decided_at >= ? ORDER BY decided_at, id LIMIT 1",
            row -> row.getLong(1),
            time.toEpochMilli())
        .orElse(Long.MAX_VALUE);
  }

  private static List<IndexedDecision> select(
      Sql sql, Map<Column, String> wanted, long from, long before, int most) throws SQLException {
    StringBuilder query = new StringBuilder(SELECT + "WHERE id >= ? AND id < ?");
    List<Object> values = new ArrayList<>(List.of(from, before));
    new TreeMap<>(wanted)
        .forEach(
            (column, value) -> {
              query.append(" AND ").append(column.name()).append(" = ?");
              values.add(IndexedDecision.stored(value));
            });
    values.add(most);
    return sql.list(query + " ORDER BY id DESC LIMIT ?", IndexedDecision::read, values.toArray());
  }

  /** Returns the latest permitted actions that are equal to this one, whoever asked for them. */
  public List<IndexedDecision> permittedLike(PastDecision decision, int most) {
    String digest = IndexBatch.digestOf(decision);
    return digest.isEmpty()
        ? List.of()
        : database.read(
            sql ->
                sql.list(
                    SELECT + "WHERE digest = ? ORDER BY id DESC LIMIT ?",
                    IndexedDecision::read,
                    digest,
                    most));
  }

  public List<DayTotal> days(LocalDate first, LocalDate last) {
    return database.read(
        sql ->
            sql.list(
                "SELECT * FROM boundpermit_studio_day WHERE day >= ? AND day <= ?",
                DayTotal::read,
                first.toString(),
                last.toString()));
  }

  /** Returns those that were asked for last. */
  public List<Undeclared> undeclared(int most) {
    return database.read(
        sql ->
            sql.list(
                "SELECT * FROM boundpermit_studio_undeclared ORDER BY last_id DESC LIMIT ?",
                row -> new Undeclared(row.getString(1), row.getLong(2), row.getLong(3)),
                most));
  }
}
