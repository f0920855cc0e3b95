-- Keeps the ledger and the versions append-only.

CREATE FUNCTION boundpermit_append_only() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  RAISE EXCEPTION '% is append-only', TG_TABLE_NAME;
END $$;

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON boundpermit_ledger
  FOR EACH STATEMENT EXECUTE FUNCTION boundpermit_append_only();

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON boundpermit_version
  FOR EACH STATEMENT EXECUTE FUNCTION boundpermit_append_only();
