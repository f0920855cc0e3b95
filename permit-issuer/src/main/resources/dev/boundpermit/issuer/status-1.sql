-- boundpermit's status registry, format version 1. Times are Unix seconds.

CREATE TABLE boundpermit_status_registry (
  format_version INTEGER NOT NULL,
  base_uri       TEXT NOT NULL,
  name           TEXT NOT NULL,
  next_number    INTEGER NOT NULL);

-- A permit's list is its number divided by 131072, and its index is the remainder.
CREATE TABLE boundpermit_status_permit (
  number         INTEGER PRIMARY KEY,
  permit_id      TEXT NOT NULL,
  policy_version TEXT,
  mandate_id     TEXT,
  expires_at     INTEGER NOT NULL);

CREATE INDEX boundpermit_status_expiry ON boundpermit_status_permit (expires_at);
CREATE INDEX boundpermit_status_id ON boundpermit_status_permit (permit_id);

-- Two bits an entry, as they are published. A list with nothing revoked has no row, and no row is
-- ever removed.
CREATE TABLE boundpermit_status_list (
  list    INTEGER PRIMARY KEY,
  entries BLOB NOT NULL);
