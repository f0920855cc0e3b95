-- Keeps the ledger and the versions append-only. REPLACE deletes without firing a delete trigger.

CREATE TRIGGER boundpermit_ledger_update BEFORE UPDATE ON boundpermit_ledger
  BEGIN SELECT RAISE(ABORT, 'boundpermit_ledger is append-only'); END;
CREATE TRIGGER boundpermit_ledger_delete BEFORE DELETE ON boundpermit_ledger
  BEGIN SELECT RAISE(ABORT, 'boundpermit_ledger is append-only'); END;
CREATE TRIGGER boundpermit_ledger_insert BEFORE INSERT ON boundpermit_ledger
  WHEN NEW.seq <= (SELECT max(seq) FROM boundpermit_ledger)
  BEGIN SELECT RAISE(ABORT, 'boundpermit_ledger is append-only'); END;

CREATE TRIGGER boundpermit_version_update BEFORE UPDATE ON boundpermit_version
  BEGIN SELECT RAISE(ABORT, 'boundpermit_version is append-only'); END;
CREATE TRIGGER boundpermit_version_delete BEFORE DELETE ON boundpermit_version
  BEGIN SELECT RAISE(ABORT, 'boundpermit_version is append-only'); END;
CREATE TRIGGER boundpermit_version_insert BEFORE INSERT ON boundpermit_version
  WHEN NEW.seq <= (SELECT max(seq) FROM boundpermit_version)
  BEGIN SELECT RAISE(ABORT, 'boundpermit_version is append-only'); END;
