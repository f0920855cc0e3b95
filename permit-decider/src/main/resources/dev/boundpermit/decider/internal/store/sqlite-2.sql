-- Keeps the events of approvals append-only. REPLACE deletes without firing a delete trigger.

CREATE TRIGGER boundpermit_approval_event_update BEFORE UPDATE ON boundpermit_approval_event
  BEGIN SELECT RAISE(ABORT, 'boundpermit_approval_event is append-only'); END;
CREATE TRIGGER boundpermit_approval_event_delete BEFORE DELETE ON boundpermit_approval_event
  BEGIN SELECT RAISE(ABORT, 'boundpermit_approval_event is append-only'); END;
CREATE TRIGGER boundpermit_approval_event_insert BEFORE INSERT ON boundpermit_approval_event
  WHEN NEW.seq <= (SELECT max(seq) FROM boundpermit_approval_event)
  BEGIN SELECT RAISE(ABORT, 'boundpermit_approval_event is append-only'); END;
