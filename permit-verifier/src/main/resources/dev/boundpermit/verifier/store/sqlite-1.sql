-- boundpermit's consume store, format version 1. Times are Unix seconds.

CREATE TABLE boundpermit_store (
  format_version INTEGER NOT NULL,
  purged_through INTEGER NOT NULL);

INSERT INTO boundpermit_store VALUES (1, -9223372036854775808);

CREATE TABLE boundpermit_reservation (
  id_hash       TEXT NOT NULL PRIMARY KEY,
  fingerprint   TEXT NOT NULL,
  issuer        TEXT NOT NULL,
  permit_id     TEXT NOT NULL,
  subject       TEXT NOT NULL,
  action_type   TEXT NOT NULL,
  action_digest TEXT NOT NULL,
  attempt       TEXT NOT NULL,
  evidence      TEXT NOT NULL,
  reserved_at   INTEGER NOT NULL,
  expires_at    INTEGER NOT NULL,
  keep_until    INTEGER NOT NULL,
  state         TEXT NOT NULL,
  completion    BLOB);

CREATE INDEX boundpermit_settled ON boundpermit_reservation (keep_until)
  WHERE state IN ('effected', 'nothing-done');

CREATE INDEX boundpermit_unsettled ON boundpermit_reservation (id_hash)
  WHERE state IN ('open', 'effect-unknown');
