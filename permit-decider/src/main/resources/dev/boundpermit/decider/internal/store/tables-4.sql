-- boundpermit's decider, from format version 3 to 4, for SQLite and PostgreSQL.

-- The origins under which the ledger has been anchored. The one with the highest number is in use,
-- and is empty until it is fixed. latest is its last anchor, if it has one. stopped says why no more
-- may be signed, if none may.
CREATE TABLE boundpermit_anchor (
  number  BIGINT NOT NULL PRIMARY KEY,
  origin  TEXT NOT NULL,
  latest  TEXT NOT NULL,
  stopped TEXT NOT NULL);
