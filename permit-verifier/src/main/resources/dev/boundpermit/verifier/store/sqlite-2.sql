-- Takes boundpermit's consume store from format version 1 to 2. Run it in one transaction.
-- For a new store, run sqlite-1.sql first.

ALTER TABLE boundpermit_reservation ADD body_dropped BOOLEAN NOT NULL DEFAULT FALSE;

DROP INDEX boundpermit_settled;

CREATE INDEX boundpermit_purgeable ON boundpermit_reservation (keep_until)
  WHERE state IN ('effected', 'nothing-done', 'read-only');

CREATE INDEX boundpermit_with_body ON boundpermit_reservation (expires_at)
  WHERE completion IS NOT NULL AND NOT body_dropped;

ALTER TABLE boundpermit_store ADD created_at INTEGER NOT NULL DEFAULT -9223372036854775808;
ALTER TABLE boundpermit_store ADD lost_at INTEGER NOT NULL DEFAULT -9223372036854775808;
ALTER TABLE boundpermit_store ADD loss TEXT NOT NULL DEFAULT '';
ALTER TABLE boundpermit_store ADD unprotected_through INTEGER NOT NULL DEFAULT -9223372036854775808;
ALTER TABLE boundpermit_store ADD has_last_file BOOLEAN NOT NULL DEFAULT FALSE;

-- Version 1 noted neither losses nor report-only nodes, so no earlier permit counts as never used.
UPDATE boundpermit_store
  SET format_version = 2, unprotected_through = CAST(strftime('%s', 'now') AS INTEGER);

-- A store that never held a record is a new one.
UPDATE boundpermit_store SET created_at = CAST(strftime('%s', 'now') AS INTEGER)
  WHERE purged_through = -9223372036854775808 AND NOT EXISTS (SELECT 1 FROM boundpermit_reservation);
