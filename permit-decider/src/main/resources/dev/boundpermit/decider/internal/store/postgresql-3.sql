-- The counters of limits. They are read by ranges of names and periods, so these sort by their bytes.
CREATE TABLE boundpermit_limit_counter (
  name       TEXT COLLATE "C" NOT NULL,
  period     TEXT COLLATE "C" NOT NULL,
  total      TEXT NOT NULL,
  expires_at BIGINT NOT NULL,
  PRIMARY KEY (name, period));
-- A sum's expiry moves with every action, so it is not indexed. It is purged with its latest entry.
CREATE INDEX boundpermit_limit_counter_expiry ON boundpermit_limit_counter (expires_at)
  WHERE period <> 'sum';
