CREATE TABLE IF NOT EXISTS transfer (
  id         TEXT PRIMARY KEY,
  permit_id  TEXT NOT NULL,
  account    TEXT NOT NULL,
  payee      TEXT NOT NULL,
  amount_eur NUMERIC NOT NULL);
