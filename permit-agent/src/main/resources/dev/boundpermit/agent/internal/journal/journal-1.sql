-- Version 1 of an agent's journal. Times are Unix milliseconds.
CREATE TABLE permit_calls (
  id              TEXT NOT NULL UNIQUE,
  scope           TEXT NOT NULL,
  idempotency_key TEXT,
  repeated_by     TEXT,
  owner           TEXT,
  due_at          INTEGER,
  expires_at      INTEGER,
  is_owed         INTEGER NOT NULL,
  call            BLOB NOT NULL
);
CREATE UNIQUE INDEX permit_calls_by_key ON permit_calls (scope, idempotency_key) WHERE idempotency_key IS NOT NULL;
CREATE INDEX permit_calls_by_fingerprint ON permit_calls (repeated_by) WHERE repeated_by IS NOT NULL;
CREATE INDEX permit_calls_by_owner ON permit_calls (owner) WHERE owner IS NOT NULL;
CREATE INDEX permit_calls_by_due_time ON permit_calls (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX permit_calls_by_expiry ON permit_calls (expires_at) WHERE expires_at IS NOT NULL;
CREATE TABLE permit_calls_version (version INTEGER NOT NULL);
INSERT INTO permit_calls_version VALUES (1);
