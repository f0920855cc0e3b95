-- PostgreSQL refuses to update a table that is in a publication and has no key.
ALTER TABLE boundpermit_decider ADD PRIMARY KEY (salt);

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON boundpermit_approval_event
  FOR EACH STATEMENT EXECUTE FUNCTION boundpermit_append_only();
