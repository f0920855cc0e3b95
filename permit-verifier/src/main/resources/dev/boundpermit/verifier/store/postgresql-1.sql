-- boundpermit's consume store, format version 1. Times are Unix seconds.
-- The verifier needs SELECT and UPDATE on the first table, and INSERT and DELETE too on the second.

CREATE TABLE boundpermit_store (
  format_version INTEGER NOT NULL PRIMARY KEY,
  purged_through BIGINT NOT NULL);

INSERT INTO boundpermit_store VALUES (1, -9223372036854775808);

CREATE TABLE boundpermit_reservation (
  id_hash       TEXT COLLATE "C" NOT NULL PRIMARY KEY,
  fingerprint   TEXT NOT NULL,
  issuer        TEXT NOT NULL,
  permit_id     TEXT NOT NULL,
  subject       TEXT NOT NULL,
  action_type   TEXT NOT NULL,
  action_digest TEXT NOT NULL,
  attempt       TEXT NOT NULL,
  evidence      TEXT NOT NULL,
  reserved_at   BIGINT NOT NULL,
  expires_at    BIGINT NOT NULL,
  keep_until    BIGINT NOT NULL,
  state         TEXT NOT NULL,
  completion    BYTEA);

CREATE INDEX boundpermit_settled ON boundpermit_reservation (keep_until)
  WHERE state IN ('effected', 'nothing-done');

CREATE INDEX boundpermit_unsettled ON boundpermit_reservation (id_hash)
  WHERE state IN ('open', 'effect-unknown');
