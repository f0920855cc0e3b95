-- boundpermit's decider, from format version 2 to 3, for SQLite and PostgreSQL.

CREATE INDEX boundpermit_ledger_purge ON boundpermit_ledger (seq) WHERE kind = 'purge';
CREATE INDEX boundpermit_ledger_principal ON boundpermit_ledger (seq) WHERE kind = 'principal';
CREATE INDEX boundpermit_ledger_change_request ON boundpermit_ledger (seq) WHERE kind = 'change_request';

-- A webhook's endpoint, by its name alone: its URL and its secrets are never stored. The ledger has
-- been searched for its events up to seq, and no node sends to it before paused_until.
CREATE TABLE boundpermit_webhook (
  name         TEXT NOT NULL PRIMARY KEY,
  seq          BIGINT NOT NULL,
  paused_until BIGINT NOT NULL,
  last_failure TEXT NOT NULL);

-- The rows of the ledger that an endpoint has not accepted yet. due_at is 0 before the first attempt,
-- and -1 after the last.
CREATE TABLE boundpermit_webhook_delivery (
  endpoint   TEXT NOT NULL,
  seq        BIGINT NOT NULL,
  created_at BIGINT NOT NULL,
  attempts   INTEGER NOT NULL,
  due_at     BIGINT NOT NULL,
  PRIMARY KEY (endpoint, seq));
CREATE INDEX boundpermit_webhook_delivery_due ON boundpermit_webhook_delivery (endpoint, due_at, seq);
CREATE INDEX boundpermit_webhook_delivery_waiting ON boundpermit_webhook_delivery (endpoint, seq) WHERE due_at >= 0;

-- The exhausted budgets that an endpoint has been told of, so that further denials send nothing.
CREATE TABLE boundpermit_webhook_budget (
  endpoint  TEXT NOT NULL,
  counter   TEXT NOT NULL,
  most      TEXT NOT NULL,
  resets_at BIGINT NOT NULL,
  PRIMARY KEY (endpoint, counter));
CREATE INDEX boundpermit_webhook_budget_reset ON boundpermit_webhook_budget (endpoint, resets_at);
