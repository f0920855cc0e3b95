package dev.boundpermit.server.studio.store;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.sql.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The drafts. A save names the revision that it replaces, so nobody overwrites another unseen. */
public record Drafts(StudioDatabase database, Clock clock) {
  public static final int MOST_DRAFTS = 100;

  private static final int REVISIONS_KEPT = 50;
  private static final String SELECT =
      "SELECT id, name, base, r.revision, saved_by, saved_at, %s, backtest FROM boundpermit_studio_draft d JOIN boundpermit_studio_revision r ON draft = id ";

  /** Returns the latest revision of each, without its text, the last saved first. */
  public List<Draft> list() {
    return database.read(
        sql ->
            sql.list(
                SELECT.formatted("''") + "AND r.revision = d.revision ORDER BY saved_at DESC",
                Drafts::read));
  }

  public Optional<Draft> latest(long id) {
    return database.read(
        sql ->
            sql.first(
                SELECT.formatted("yaml") + "AND r.revision = d.revision WHERE id = ?",
                Drafts::read,
                id));
  }

  public Optional<Draft> revision(long id, long revision) {
    return database.read(
        sql ->
            sql.first(
                SELECT.formatted("yaml") + "WHERE id = ? AND r.revision = ?",
                Drafts::read,
                id,
                revision));
  }

  private static Draft read(ResultSet row) throws SQLException {
    return new Draft(
        row.getLong(1),
        row.getString(2),
        row.getString(3),
        row.getLong(4),
        row.getString(5),
        Instant.ofEpochMilli(row.getLong(6)),
        row.getString(7),
        row.getString(8));
  }

  /** Returns the new draft's id, which no other has had. */
  public long create(String name, String base, String yaml, String by) {
    return database.write(
        sql -> {
          sql.update("UPDATE boundpermit_studio SET last_draft = last_draft + 1");
          long id =
              sql.first("SELECT last_draft FROM boundpermit_studio", row -> row.getLong(1))
                  .orElseThrow();
          sql.update(
              "INSERT INTO boundpermit_studio_draft VALUES (?, ?, ?, 1, '')", id, name, base);
          addRevision(sql, id, 1, yaml, by);
          return id;
        });
  }

  /** Returns false, and saves nothing, unless {@code read} is still the latest revision. */
  public boolean save(Draft read, String base, String yaml, String by) {
    return database.write(
        sql -> {
          if (sql.update(
                  "UPDATE boundpermit_studio_draft SET revision = revision + 1, base = ? WHERE id = ? AND revision = ?",
                  base,
                  read.id(),
                  read.revision())
              == 0) {
            return false;
          }
          addRevision(sql, read.id(), read.revision() + 1, yaml, by);
          sql.update(
              "DELETE FROM boundpermit_studio_revision WHERE draft = ? AND revision <= ?",
              read.id(),
              read.revision() - REVISIONS_KEPT);
          return true;
        });
  }

  private void addRevision(Sql sql, long id, long revision, String yaml, String by)
      throws SQLException {
    sql.update(
        "INSERT INTO boundpermit_studio_revision VALUES (?, ?, ?, ?, ?)",
        id,
        revision,
        by,
        clock.millis(),
        yaml);
  }

  /** Returns false, and deletes nothing, unless this is still the latest revision. */
  @CanIgnoreReturnValue
  public boolean delete(long id, long revision) {
    return database.write(
        sql ->
            sql.update(
                        "DELETE FROM boundpermit_studio_draft WHERE id = ? AND revision = ?",
                        id,
                        revision)
                    > 0
                && sql.update("DELETE FROM boundpermit_studio_revision WHERE draft = ?", id) > 0);
  }

  public void saveBacktest(long id, String json) {
    database.write(
        sql ->
            sql.update("UPDATE boundpermit_studio_draft SET backtest = ? WHERE id = ?", json, id));
  }

  public void saveSource(String version, String yaml) {
    database.write(
        sql ->
            sql.update(
                "INSERT INTO boundpermit_studio_source VALUES (?, ?) ON CONFLICT (version) DO UPDATE SET yaml = excluded.yaml",
                version,
                yaml));
  }

  /** Returns the text from which a version was ratified here. */
  public Optional<String> source(String version) {
    return database.read(
        sql ->
            sql.first(
                "SELECT yaml FROM boundpermit_studio_source WHERE version = ?",
                row -> row.getString(1),
                version));
  }
}
