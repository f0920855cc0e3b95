-- boundpermit's consume store for MySQL and MariaDB, format version 2, which is their first.
-- Times are Unix seconds. Text is UTF-8 in binary columns that are never too short, so that no
-- character set, collation or sql_mode can change it.
-- The verifier needs SELECT and UPDATE on boundpermit_store, and INSERT and DELETE too on the other.

CREATE TABLE IF NOT EXISTS boundpermit_reservation (
  id_hash          VARBINARY(64) NOT NULL PRIMARY KEY,
  fingerprint      LONGBLOB NOT NULL,
  issuer           LONGBLOB NOT NULL,
  permit_id        LONGBLOB NOT NULL,
  subject          LONGBLOB NOT NULL,
  action_type      LONGBLOB NOT NULL,
  action_digest    LONGBLOB NOT NULL,
  attempt          LONGBLOB NOT NULL,
  evidence         LONGBLOB NOT NULL,
  reserved_at      BIGINT NOT NULL,
  expires_at       BIGINT NOT NULL,
  keep_until       BIGINT NOT NULL,
  state            VARBINARY(16) NOT NULL,
  completion       LONGBLOB,
  completion_bytes BIGINT,
  body_dropped     BOOLEAN NOT NULL DEFAULT FALSE,
  INDEX boundpermit_by_state (state, keep_until),
  INDEX boundpermit_with_body (body_dropped, expires_at, completion_bytes))
  ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

CREATE TABLE IF NOT EXISTS boundpermit_store (
  format_version INTEGER NOT NULL PRIMARY KEY,
  purged_through BIGINT NOT NULL DEFAULT -9223372036854775808,
  created_at     BIGINT NOT NULL,
  lost_at        BIGINT NOT NULL DEFAULT -9223372036854775808,
  loss           BLOB,
  history        BLOB,
  unprotected_through BIGINT NOT NULL DEFAULT -9223372036854775808)
  ENGINE = InnoDB ROW_FORMAT = DYNAMIC;

-- The row comes last, and marks the tables as whole. The first verifier sets its history.
INSERT INTO boundpermit_store (format_version, created_at) VALUES (2, unix_timestamp());
