package dev.boundpermit.verifier.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.sql.Sql;
import dev.boundpermit.verifier.internal.store.DurableRecords.Conditions;
import dev.boundpermit.verifier.internal.store.DurableRecords.LastGrant;
import dev.boundpermit.verifier.internal.store.DurableStore;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The rows of the stored format, and the statements that the databases share.
 *
 * @param textIsBinary whether the text columns hold bytes, which are UTF-8
 */
record ReservationTable(Sql sql, boolean textIsBinary) {
  static final int VERSION = 2;
  static final String COLUMNS =
      "boundpermit_reservation (id_hash, fingerprint, issuer, permit_id, subject, action_type, action_digest,"
          + " attempt, evidence, reserved_at, expires_at, keep_until, state)";
  static final String NEW_ROW = "?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?";

  /**
   * The state of a read-only record, from its reservation until it is purged. Such a record is open
   * while it has no completion.
   */
  private static final String READ_ONLY = "read-only";

  /** Spelled exactly as in the partial index, which SQLite would otherwise not use. */
  static final String IS_PURGEABLE = "state IN ('effected', 'nothing-done', 'read-only')";

  /**
   * A later release may migrate the tables while this one runs, so every statement checks the
   * version. An operator can read and resolve the records of an earlier version, which has the
   * columns needed for that.
   */
  static final String KNOWN_VERSION =
      "(SELECT format_version FROM boundpermit_store) <= " + VERSION;

  /** Whether the {@link LastGrant} is there or was purged. It takes the expiry and the key. */
  static final String HAS_LAST_GRANT =
      "(purged_through >= ? OR EXISTS (SELECT 1 FROM boundpermit_reservation WHERE id_hash = ?))";

  /** What a new record needs of {@code boundpermit_store}. It takes {@link #conditions}. */
  static final String MAY_GRANT =
      "format_version = "
          + VERSION
          + " AND purged_through < ? AND created_at <= ? AND lost_at <= ? AND unprotected_through <= ? AND "
          + HAS_LAST_GRANT;

  private static final String BODIES_TO_DROP =
      """
      WITH due AS (
        SELECT id_hash, length(completion) AS size FROM boundpermit_reservation
        WHERE completion IS NOT NULL AND NOT body_dropped AND expires_at < ? AND %s
        ORDER BY expires_at LIMIT %s),
      counted AS (SELECT id_hash, sum(size) OVER (ORDER BY id_hash) - size AS earlier FROM due)
      SELECT id_hash, state, completion FROM boundpermit_reservation
      WHERE id_hash IN (SELECT id_hash FROM counted WHERE earlier < %s)"""
          .formatted(
              KNOWN_VERSION, ConsumeDatabase.BODIES_AT_ONCE, ConsumeDatabase.BODY_BYTES_AT_ONCE);

  static final String IS_OPEN = "state IN ('open', 'read-only') AND completion IS NULL";

  /** A completed record, with the result that it is to have once its body is dropped. */
  record Dropped(String key, String state, String completionHex) {}

  /**
   * It takes the outcome, the completion, the values of any assignments that follow, and the key.
   */
  static final String COMPLETE_OPEN =
      """
      UPDATE boundpermit_reservation SET state = CASE state WHEN 'open' THEN ? ELSE state END, completion = ?%s
      WHERE id_hash = ? AND\s"""
          + IS_OPEN;

  static final String COMPLETE = COMPLETE_OPEN.formatted("") + " AND " + KNOWN_VERSION;

  /**
   * Adds a row that {@link #DELETE_PROBE} removes in the same transaction. It takes the text that
   * gives the row its size. No permit has such a key.
   */
  static final String INSERT_PROBE =
      "INSERT INTO "
          + COLUMNS
          + " VALUES ('probe', '', '', '', '', '', '', '', ?, 0, 0, 0, 'open')";

  static final String DELETE_PROBE = "DELETE FROM boundpermit_reservation WHERE id_hash = 'probe'";

  private static final Pattern ESCAPE = Pattern.compile("\\\\([\\\\0])");

  ReservationTable(Sql sql) {
    this(sql, false);
  }

  /** Moves to the row of {@code boundpermit_store}, and returns its version if we can read that. */
  @CanIgnoreReturnValue
  static long version(ResultSet row) throws SQLException {
    if (!row.next()) {
      throw new SQLException("the store is damaged: boundpermit_store has no row");
    }
    long version = row.getLong("format_version");
    if (version < 1 || version > VERSION) {
      throw new SQLException(
          "the store has format version " + version + ", and this release reads " + VERSION);
    }
    return version;
  }

  static List<Object> conditions(Reservation reservation, Conditions conditions) {
    return List.of(
        reservation.expiresAt().getEpochSecond(),
        conditions.createdBy(),
        conditions.lostBy(),
        conditions.unprotectedBy(),
        conditions.last().expiresAt(),
        conditions.last().key());
  }

  /** Returns some records whose permits expired before this, and whose bodies are still stored. */
  List<Dropped> bodiesToDrop(long expiredBefore) throws SQLException {
    return sql.list(
        BODIES_TO_DROP,
        row ->
            new Dropped(
                row.getString("id_hash"),
                row.getString("state"),
                HexFormat.of().formatHex(DurableStore.withoutBody(row.getBytes("completion")))),
        expiredBefore);
  }

  static List<Object> values(Reservation reservation, long keepUntil) {
    return List.of(
        reservation.key(),
        reservation.fingerprint(),
        escape(reservation.issuer()),
        escape(reservation.permitId()),
        escape(reservation.subject()),
        escape(reservation.actionType()),
        reservation.actionDigest(),
        reservation.attempt(),
        reservation.evidence(),
        reservation.reservedAt().getEpochSecond(),
        reservation.expiresAt().getEpochSecond(),
        keepUntil,
        reservation.readOnly() ? READ_ONLY : "open");
  }

  ReserveResult existing(ResultSet row) throws SQLException {
    byte[] completion = row.getBytes("completion");
    String fingerprint = text(row, "fingerprint");
    return completion == null
        ? new ReserveResult.Open(fingerprint)
        : new ReserveResult.Completed(fingerprint, Completion.decode(completion));
  }

  boolean complete(String key, Completion completion) throws SQLException {
    return sql.update(COMPLETE, completion.outcome().code(), completion.encode(), key) == 1;
  }

  boolean resolve(String key, Completion completion, long keepUntil) throws SQLException {
    String update =
        """
        UPDATE boundpermit_reservation SET state = ?, completion = ?, keep_until = CASE WHEN keep_until > ? THEN keep_until ELSE ? END
        WHERE id_hash = ? AND state IN ('open', 'effect-unknown') AND\s"""
            + KNOWN_VERSION;
    return sql.update(
            update, completion.outcome().code(), completion.encode(), keepUntil, keepUntil, key)
        == 1;
  }

  long unprotectedThrough() throws SQLException {
    return sql.query(
        "SELECT format_version, unprotected_through FROM boundpermit_store",
        row -> {
          version(row);
          return row.getLong("unprotected_through");
        });
  }

  /** Writes only a change. It fails on a later version, where it would have changed nothing. */
  long setUnprotectedThrough(long second) throws SQLException {
    sql.update(
        "UPDATE boundpermit_store SET unprotected_through = ? WHERE format_version = ? AND unprotected_through <> ?",
        second,
        VERSION,
        second);
    return unprotectedThrough();
  }

  Optional<StoredReservation> find(String key) throws SQLException {
    return select("id_hash = ?", key).stream().findFirst();
  }

  List<StoredReservation> unsettled(String afterKey, int most) throws SQLException {
    return select(
        "state IN ('open', 'effect-unknown') AND id_hash > ? ORDER BY id_hash LIMIT ?",
        afterKey,
        most);
  }

  /** With no record there is still a row, for the version. */
  List<StoredReservation> select(String condition, Object... values) throws SQLException {
    String select =
        "SELECT format_version, r.* FROM boundpermit_store LEFT JOIN (SELECT * FROM boundpermit_reservation WHERE "
            + condition
            + ") r ON TRUE ORDER BY id_hash";
    return sql.query(
        select,
        row -> {
          List<StoredReservation> records = new ArrayList<>();
          version(row);
          for (boolean more = row.getString("id_hash") != null; more; more = row.next()) {
            records.add(read(row));
          }
          return records;
        },
        values);
  }

  private StoredReservation read(ResultSet row) throws SQLException {
    byte[] completion = row.getBytes("completion");
    return StoredReservation.of(
        Reservation.builder(unescape(text(row, "issuer")), unescape(text(row, "permit_id")))
            .fingerprint(text(row, "fingerprint"))
            .subject(unescape(text(row, "subject")))
            .action(unescape(text(row, "action_type")), text(row, "action_digest"))
            .attempt(text(row, "attempt"))
            .evidence(text(row, "evidence"))
            .readOnly(READ_ONLY.equals(row.getString("state")))
            .reservedAt(Instant.ofEpochSecond(row.getLong("reserved_at")))
            .expiresAt(Instant.ofEpochSecond(row.getLong("expires_at")))
            .build(),
        completion == null ? null : Completion.decode(completion));
  }

  private String text(ResultSet row, String column) throws SQLException {
    return textIsBinary ? new String(row.getBytes(column), UTF_8) : row.getString(column);
  }

  /** PostgreSQL's text cannot hold a zero. */
  private static String escape(String text) {
    return text.replace("\\", "\\\\").replace("\0", "\\0");
  }

  private static String unescape(String text) {
    return ESCAPE.matcher(text).replaceAll(escape -> escape.group(1).equals("0") ? "\0" : "\\\\");
  }
}
