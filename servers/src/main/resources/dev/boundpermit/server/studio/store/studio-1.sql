-- The Studio's own tables, format version 1, for SQLite and PostgreSQL. Times are Unix milliseconds.

-- The index has the ledger up to the row seq, whose hash it keeps, and counts days in zone.
CREATE TABLE boundpermit_studio (
  format_version INTEGER NOT NULL PRIMARY KEY,
  salt           TEXT NOT NULL,
  last_draft     BIGINT NOT NULL,
  seq            BIGINT NOT NULL,
  hash           TEXT NOT NULL,
  zone           TEXT NOT NULL);

-- id is the hash of the cookie. mac covers the cookie and the other columns.
CREATE TABLE boundpermit_studio_session (
  id         TEXT NOT NULL PRIMARY KEY,
  principal  TEXT NOT NULL,
  expires_at BIGINT NOT NULL,
  mac        TEXT NOT NULL);

-- base is the version that was in force when the draft began, or was last brought up to date.
CREATE TABLE boundpermit_studio_draft (
  id       BIGINT NOT NULL PRIMARY KEY,
  name     TEXT NOT NULL,
  base     TEXT NOT NULL,
  revision BIGINT NOT NULL,
  backtest TEXT NOT NULL);

CREATE TABLE boundpermit_studio_revision (
  draft    BIGINT NOT NULL,
  revision BIGINT NOT NULL,
  saved_by TEXT NOT NULL,
  saved_at BIGINT NOT NULL,
  yaml     TEXT NOT NULL,
  PRIMARY KEY (draft, revision));

-- The text, with its comments, of each version that was ratified here.
CREATE TABLE boundpermit_studio_source (
  version TEXT NOT NULL PRIMARY KEY,
  yaml    TEXT NOT NULL);

-- outcome is empty unless the action was permitted. So is digest, which equal actions share.
CREATE TABLE boundpermit_studio_decision (
  id          BIGINT NOT NULL PRIMARY KEY,
  decided_at  BIGINT NOT NULL,
  caller      TEXT NOT NULL,
  action_type TEXT NOT NULL,
  verdict     TEXT NOT NULL,
  reason      TEXT NOT NULL,
  version     TEXT NOT NULL,
  source      TEXT NOT NULL,
  amount      TEXT NOT NULL,
  currency    TEXT NOT NULL,
  digest      TEXT NOT NULL,
  outcome     TEXT NOT NULL);
CREATE INDEX boundpermit_studio_by_time ON boundpermit_studio_decision (decided_at, id);
CREATE INDEX boundpermit_studio_by_caller ON boundpermit_studio_decision (caller, id);
CREATE INDEX boundpermit_studio_by_type ON boundpermit_studio_decision (action_type, id);
CREATE INDEX boundpermit_studio_by_verdict ON boundpermit_studio_decision (verdict, id);
CREATE INDEX boundpermit_studio_by_caller_type ON boundpermit_studio_decision (caller, action_type, id);
CREATE INDEX boundpermit_studio_by_caller_verdict ON boundpermit_studio_decision (caller, verdict, id);
CREATE INDEX boundpermit_studio_by_type_verdict ON boundpermit_studio_decision (action_type, verdict, id);
CREATE INDEX boundpermit_studio_by_version ON boundpermit_studio_decision (version, id);
CREATE INDEX boundpermit_studio_by_source ON boundpermit_studio_decision (source, id);
CREATE INDEX boundpermit_studio_by_digest ON boundpermit_studio_decision (digest, id);
CREATE INDEX boundpermit_studio_by_outcome ON boundpermit_studio_decision (outcome, id);

-- spent is an exact decimal: what was permitted on that day, less what was given back.
CREATE TABLE boundpermit_studio_day (
  day       TEXT NOT NULL,
  caller    TEXT NOT NULL,
  currency  TEXT NOT NULL,
  permitted BIGINT NOT NULL,
  proposed  BIGINT NOT NULL,
  denied    BIGINT NOT NULL,
  spent     TEXT NOT NULL,
  PRIMARY KEY (day, caller, currency));

-- The action types that were denied because no policy declared them.
CREATE TABLE boundpermit_studio_undeclared (
  action_type TEXT NOT NULL PRIMARY KEY,
  requests    BIGINT NOT NULL,
  last_id     BIGINT NOT NULL);
CREATE INDEX boundpermit_studio_undeclared_last ON boundpermit_studio_undeclared (last_id);
