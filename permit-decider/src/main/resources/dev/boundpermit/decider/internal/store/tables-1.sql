-- boundpermit's decider, format version 1, for SQLite and PostgreSQL. Times are Unix milliseconds.

CREATE TABLE boundpermit_decider (
  format_version INTEGER NOT NULL,
  salt           TEXT NOT NULL,
  zone           TEXT NOT NULL,
  kill_switch    INTEGER NOT NULL);

-- A line is the row exactly as it is exported. The other columns repeat parts of it.
CREATE TABLE boundpermit_ledger (
  seq    BIGINT NOT NULL PRIMARY KEY,
  kind   TEXT NOT NULL,
  hash   TEXT NOT NULL,
  signed INTEGER NOT NULL,
  bytes  INTEGER NOT NULL,
  line   TEXT NOT NULL);

-- One for each ratification, whose row has the same seq.
CREATE TABLE boundpermit_version (
  seq      BIGINT NOT NULL PRIMARY KEY,
  version  TEXT NOT NULL,
  snapshot TEXT NOT NULL);

-- The seqs are those of rows in the ledger, or 0.
CREATE TABLE boundpermit_request (
  request_id  TEXT NOT NULL PRIMARY KEY,
  fingerprint TEXT NOT NULL,
  seq         BIGINT NOT NULL,
  result_seq  BIGINT NOT NULL,
  release_seq BIGINT NOT NULL,
  undo_seq    BIGINT NOT NULL);

-- What was permitted, and is not reported yet.
CREATE TABLE boundpermit_intent (
  seq      BIGINT NOT NULL PRIMARY KEY,
  deadline BIGINT NOT NULL,
  permit   TEXT NOT NULL);
CREATE INDEX boundpermit_intent_deadline ON boundpermit_intent (deadline);

-- A total is an exact decimal: what is settled and what is held, together.
CREATE TABLE boundpermit_counter (
  name   TEXT NOT NULL,
  period TEXT NOT NULL,
  total  TEXT NOT NULL,
  PRIMARY KEY (name, period));

-- Proposals that are pending or granted. One that is denied or used is gone.
CREATE TABLE boundpermit_approval (
  seq        BIGINT NOT NULL PRIMARY KEY,
  granted    INTEGER NOT NULL,
  expires_at BIGINT NOT NULL);
CREATE INDEX boundpermit_approval_expiry ON boundpermit_approval (expires_at);

-- Status-checked permits of the last hour.
CREATE TABLE boundpermit_status (
  seq         BIGINT NOT NULL PRIMARY KEY,
  action_type TEXT NOT NULL,
  expires_at  BIGINT NOT NULL,
  revoked     INTEGER NOT NULL);
CREATE INDEX boundpermit_status_expiry ON boundpermit_status (expires_at);
