package dev.boundpermit.decider.internal.store;

/**
 * The writes of a usual decision and its report, which are held back until the commit. They are
 * sent in this order. Each has a statement for one row, and one for PostgreSQL that takes an array
 * for each column.
 */
enum DeferredWrite {
  LEDGER_ROW(
      "INSERT INTO boundpermit_ledger VALUES (?, ?, ?, ?, ?, ?)",
      "INSERT INTO boundpermit_ledger SELECT * FROM unnest(?::bigint[], ?::text[], ?::text[], ?::int[], ?::int[], ?::text[])"),
  NEW_REQUEST(
      "INSERT INTO boundpermit_request VALUES (?, ?, ?, 0, 0, 0)",
      "INSERT INTO boundpermit_request SELECT *, 0, 0, 0 FROM unnest(?::text[], ?::text[], ?::bigint[])"),
  REQUEST_RESULT(
      "UPDATE boundpermit_request SET result_seq = ? WHERE request_id = ?",
      """
      WITH given AS (SELECT * FROM unnest(?::bigint[], ?::text[]) AS g(result, id))
      UPDATE boundpermit_request SET result_seq = (SELECT max(result) FROM given WHERE id = request_id)
      WHERE request_id = ANY (ARRAY(SELECT id FROM given))"""),
  NEW_INTENT(
      "INSERT INTO boundpermit_intent VALUES (?, ?, ?)",
      "INSERT INTO boundpermit_intent SELECT * FROM unnest(?::bigint[], ?::bigint[], ?::text[])"),
  ENDED_INTENT(
      "DELETE FROM boundpermit_intent WHERE seq = ?",
      "DELETE FROM boundpermit_intent WHERE seq = ANY (?::bigint[])"),
  OLD_STATUSES(
      "DELETE FROM boundpermit_status WHERE seq IN (SELECT seq FROM boundpermit_status WHERE expires_at < ? AND seq < ? LIMIT ?)",
      """
      DELETE FROM boundpermit_status WHERE seq = ANY (ARRAY(
        SELECT seq FROM boundpermit_status
        WHERE expires_at < (SELECT min(v) FROM unnest(?::bigint[]) AS v) AND seq < (SELECT min(v) FROM unnest(?::bigint[]) AS v)
        ORDER BY expires_at LIMIT (SELECT sum(v) FROM unnest(?::int[]) AS v)))"""),
  NEW_STATUS(
      "INSERT INTO boundpermit_status VALUES (?, ?, ?, 0)",
      "INSERT INTO boundpermit_status SELECT *, 0 FROM unnest(?::bigint[], ?::text[], ?::bigint[])"),
  CAP_COUNTER(
      "INSERT INTO boundpermit_counter VALUES (?, ?, ?) ON CONFLICT (name, period) DO UPDATE SET total = excluded.total",
      "INSERT INTO boundpermit_counter SELECT * FROM unnest(?::text[], ?::text[], ?::text[]) ON CONFLICT (name, period) DO UPDATE SET total = excluded.total"),
  LIMIT_COUNTER(
      "INSERT INTO boundpermit_limit_counter VALUES (?, ?, ?, ?) ON CONFLICT (name, period) DO UPDATE SET total = excluded.total, expires_at = excluded.expires_at",
      "INSERT INTO boundpermit_limit_counter SELECT * FROM unnest(?::text[], ?::text[], ?::text[], ?::bigint[]) ON CONFLICT (name, period) DO UPDATE SET total = excluded.total, expires_at = excluded.expires_at"),
  /** For a counter whose expiry stays. Setting that again would make SQLite write its index. */
  LIMIT_TOTAL(
      "INSERT INTO boundpermit_limit_counter VALUES (?, ?, ?, ?) ON CONFLICT (name, period) DO UPDATE SET total = excluded.total",
      "INSERT INTO boundpermit_limit_counter SELECT * FROM unnest(?::text[], ?::text[], ?::text[], ?::bigint[]) ON CONFLICT (name, period) DO UPDATE SET total = excluded.total");

  final String forOneRow;
  final String forArrays;

  DeferredWrite(String forOneRow, String forArrays) {
    this.forOneRow = forOneRow;
    this.forArrays = forArrays;
  }
}
