-- Takes boundpermit's consume store from format version 1 to 2. Run it in one transaction.
-- For a new store, run postgresql-1.sql first. The verifier needs no further privilege.

ALTER TABLE boundpermit_reservation ADD body_dropped BOOLEAN NOT NULL DEFAULT FALSE;

DROP INDEX boundpermit_settled;

CREATE INDEX boundpermit_purgeable ON boundpermit_reservation (keep_until)
  WHERE state IN ('effected', 'nothing-done', 'read-only');

CREATE INDEX boundpermit_with_body ON boundpermit_reservation (expires_at)
  WHERE completion IS NOT NULL AND NOT body_dropped;

-- Returns a text that a restart leaves as it is, and that changes when records may have been lost.
-- A promotion changes the timeline, and a restored dump changes the cluster, database or table.
-- With fsync off, any restart may have followed a power cut. Some hosted servers hide a part.
CREATE OR REPLACE FUNCTION boundpermit_history() RETURNS TEXT LANGUAGE plpgsql AS '
DECLARE
  cluster_id TEXT := ''hidden'';
  timeline TEXT := ''hidden'';
BEGIN
  BEGIN
    cluster_id := (pg_control_system()).system_identifier;
  EXCEPTION WHEN OTHERS THEN NULL;
  END;
  BEGIN
    timeline := left(pg_walfile_name(pg_current_wal_lsn()), 8);
  EXCEPTION WHEN OTHERS THEN NULL;
  END;
  RETURN concat(''cluster='', cluster_id, '' timeline='', timeline,
    '' database='', (SELECT oid FROM pg_database WHERE datname = current_database()),
    '' table='', to_regclass(''boundpermit_reservation'')::oid,
    CASE current_setting(''fsync'') WHEN ''off''
      THEN concat('' started='', extract(epoch FROM pg_postmaster_start_time())) END);
END';

ALTER TABLE boundpermit_store
  ADD created_at BIGINT NOT NULL DEFAULT -9223372036854775808,
  ADD lost_at    BIGINT NOT NULL DEFAULT -9223372036854775808,
  ADD loss       TEXT NOT NULL DEFAULT '',
  ADD history    TEXT NOT NULL DEFAULT '',
  ADD unprotected_through BIGINT NOT NULL DEFAULT -9223372036854775808;

-- Version 1 noted neither losses nor report-only nodes, so no earlier permit counts as never used.
UPDATE boundpermit_store SET format_version = 2, history = boundpermit_history(),
  unprotected_through = floor(extract(epoch FROM clock_timestamp()));

-- A store that never held a record is a new one.
UPDATE boundpermit_store SET created_at = floor(extract(epoch FROM clock_timestamp()))
  WHERE purged_through = -9223372036854775808 AND NOT EXISTS (SELECT 1 FROM boundpermit_reservation);
