-- boundpermit's decider, from format version 1 to 2, for SQLite and PostgreSQL.

-- The rows of the ledger that answer, end or use an approval. An approval's state is read from those
-- rows; boundpermit_approval only lists the approvals that have not ended.
CREATE TABLE boundpermit_approval_event (
  seq          BIGINT NOT NULL PRIMARY KEY,
  approval_seq BIGINT NOT NULL);
CREATE INDEX boundpermit_approval_event_approval ON boundpermit_approval_event (approval_seq);

-- The permits of intents whose outcome is in doubt, so that a late confirmation can be checked.
CREATE TABLE boundpermit_unconfirmed (
  seq    BIGINT NOT NULL PRIMARY KEY,
  permit TEXT NOT NULL);

CREATE INDEX boundpermit_ledger_zone ON boundpermit_ledger (seq) WHERE kind = 'zone';
CREATE INDEX boundpermit_ledger_clock_step ON boundpermit_ledger (seq) WHERE kind = 'clock_step';
