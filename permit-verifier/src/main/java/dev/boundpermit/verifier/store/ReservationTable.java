package dev.boundpermit.verifier.store;

import dev.boundpermit.core.internal.sql.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** The rows of the stored format, and the statements that both databases share. */
record ReservationTable(Sql sql) {
  static final int VERSION = 1;
  static final String COLUMNS =
      "boundpermit_reservation (id_hash, fingerprint, issuer, permit_id, subject, action_type, action_digest,"
          + " attempt, evidence, reserved_at, expires_at, keep_until, state)";
  static final String NEW_ROW = "?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 'open'";

  /** A later release may migrate the tables under us, so every statement asks. */
  private static final String KNOWN_VERSION =
      "(SELECT format_version FROM boundpermit_store) = " + VERSION;

  static final String COMPLETE =
      "UPDATE boundpermit_reservation SET state = ?, completion = ? WHERE id_hash = ? AND state = 'open' AND "
          + KNOWN_VERSION;

  private static final Pattern ESCAPE = Pattern.compile("\\\\([\\\\0])");

  static void requireVersion(ResultSet row) throws SQLException {
    if (!row.next()) {
      throw new SQLException("the store is damaged: boundpermit_store has no row");
    }
    long version = row.getLong("format_version");
    if (version != VERSION) {
      throw new SQLException(
          "the store has format version " + version + ", and this release reads " + VERSION);
    }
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
        keepUntil);
  }

  static ReserveResult existing(ResultSet row) throws SQLException {
    byte[] completion = row.getBytes("completion");
    String fingerprint = row.getString("fingerprint");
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
  private List<StoredReservation> select(String condition, Object... values) throws SQLException {
    String select =
        "SELECT format_version, r.* FROM boundpermit_store LEFT JOIN (SELECT * FROM boundpermit_reservation WHERE "
            + condition
            + ") r ON TRUE ORDER BY id_hash";
    return sql.query(
        select,
        row -> {
          List<StoredReservation> records = new ArrayList<>();
          requireVersion(row);
          for (boolean more = row.getString("id_hash") != null; more; more = row.next()) {
            records.add(read(row));
          }
          return records;
        },
        values);
  }

  private static StoredReservation read(ResultSet row) throws SQLException {
    byte[] completion = row.getBytes("completion");
    return StoredReservation.of(
        Reservation.builder(unescape(row.getString("issuer")), unescape(row.getString("permit_id")))
            .fingerprint(row.getString("fingerprint"))
            .subject(unescape(row.getString("subject")))
            .action(unescape(row.getString("action_type")), row.getString("action_digest"))
            .attempt(row.getString("attempt"))
            .evidence(row.getString("evidence"))
            .reservedAt(Instant.ofEpochSecond(row.getLong("reserved_at")))
            .expiresAt(Instant.ofEpochSecond(row.getLong("expires_at")))
            .build(),
        completion == null ? null : Completion.decode(completion));
  }

  /** PostgreSQL's text cannot hold a zero. */
  private static String escape(String text) {
    return text.replace("\\", "\\\\").replace("\0", "\\0");
  }

  private static String unescape(String text) {
    return ESCAPE.matcher(text).replaceAll(escape -> escape.group(1).equals("0") ? "\0" : "\\\\");
  }
}
