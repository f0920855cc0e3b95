-- The root, in base64, of each complete run of 16^level rows of the ledger.
CREATE TABLE boundpermit_tree (
  level INTEGER NOT NULL,
  place BIGINT NOT NULL,
  hash  TEXT NOT NULL,
  PRIMARY KEY (level, place)) WITHOUT ROWID;
