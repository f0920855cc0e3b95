-- boundpermit's decider, from format version 2 to 3, for SQLite and PostgreSQL.

CREATE INDEX boundpermit_ledger_purge ON boundpermit_ledger (seq) WHERE kind = 'purge';
CREATE INDEX boundpermit_ledger_principal ON boundpermit_ledger (seq) WHERE kind = 'principal';
CREATE INDEX boundpermit_ledger_change_request ON boundpermit_ledger (seq) WHERE kind = 'change_request';
