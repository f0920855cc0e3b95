-- The counters of limits. With no rowid, the entries of one rolling window are stored together.
CREATE TABLE boundpermit_limit_counter (
  name       TEXT NOT NULL,
  period     TEXT NOT NULL,
  total      TEXT NOT NULL,
  expires_at BIGINT NOT NULL,
  PRIMARY KEY (name, period)) WITHOUT ROWID;
-- A sum's expiry moves with every action, so it is not indexed. It is purged with its latest entry.
CREATE INDEX boundpermit_limit_counter_expiry ON boundpermit_limit_counter (expires_at)
  WHERE period <> 'sum';
