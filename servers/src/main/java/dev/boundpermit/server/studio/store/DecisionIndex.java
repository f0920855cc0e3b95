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
    return latest(wanted, null, null, before, most);
  }

  /**
   * Does the same for the decisions from one time and before another. It searches the rows from the
   * earliest to the latest of them.
   */
  public List<IndexedDecision> latest(
      Map<Column, String> wanted,
      @Nullable Instant since,
      @Nullable Instant until,
      long before,
      int most) {
    return database.read(sql -> select(sql, wanted, since, until, before, most));
  }

  private static Optional<Long> nearest(Sql sql, String condition, Instant time)
      throws SQLException {
    return sql.first(
        "SELECT id FROM boundpermit_studio_decision WHERE " + condition + " LIMIT 1",
        row -> row.getLong(1),
        time.toEpochMilli());
  }

  private static List<IndexedDecision> select(
      Sql sql,
      Map<Column, String> wanted,
      @Nullable Instant since,
      @Nullable Instant until,
      long before,
      int most)
      throws SQLException {
    StringBuilder query = new StringBuilder(SELECT + "WHERE id >= ? AND id <= ?");
    long first =
        since == null
            ? 0
            : nearest(sql, "decided_at >= ? ORDER BY decided_at, id", since).orElse(Long.MAX_VALUE);
    long last =
        until == null
            ? Long.MAX_VALUE
            : nearest(sql, "decided_at < ? ORDER BY decided_at DESC, id DESC", until).orElse(0L);
    List<Object> values = new ArrayList<>(List.of(first, Math.min(last, before - 1)));
    if (since != null || until != null) {
      // A clock may have been wrong for a row between them. The sum keeps the search on the ids.
      query.append(" AND decided_at + 0 BETWEEN ? AND ?");
      values.add(since == null ? Long.MIN_VALUE : since.toEpochMilli());
      values.add(until == null ? Long.MAX_VALUE : until.toEpochMilli() - 1);
    }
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
