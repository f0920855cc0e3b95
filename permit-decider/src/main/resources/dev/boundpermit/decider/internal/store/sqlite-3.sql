-- The counters of limits. With no rowid, the entries of one rolling window are stored together.
CREATE TABLE boundpermit_limit_counter (
  name       TEXT NOT NULL,
  period     TEXT NOT NULL,
  total      TEXT NOT NULL,
  expires_at BIGINT NOT NULL,
  PRIMARY KEY (name, period)) WITHOUT ROWID;
CREATE INDEX boundpermit_limit_counter_expiry ON boundpermit_limit_counter (expires_at);
