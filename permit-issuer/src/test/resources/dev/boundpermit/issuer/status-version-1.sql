-- A registry as format version 1 stores it. Every later release must open it.
CREATE TABLE boundpermit_status_registry (format_version INTEGER NOT NULL, base_uri TEXT NOT NULL, name TEXT NOT NULL, next_number INTEGER NOT NULL);
CREATE TABLE boundpermit_status_permit (number INTEGER PRIMARY KEY, permit_id TEXT NOT NULL, policy_version TEXT, mandate_id TEXT, expires_at INTEGER NOT NULL);
CREATE INDEX boundpermit_status_expiry ON boundpermit_status_permit (expires_at);
CREATE INDEX boundpermit_status_id ON boundpermit_status_permit (permit_id);
CREATE TABLE boundpermit_status_list (list INTEGER PRIMARY KEY, entries BLOB NOT NULL);
INSERT INTO boundpermit_status_registry VALUES (1, 'https://issuer.example/status/', '00112233aabbccdd', 131071);
INSERT INTO boundpermit_status_permit VALUES (0, 'p-0', 'v1', NULL, 1790000060), (1, 'p-1', NULL, 'm-1', 1790000060);
INSERT INTO boundpermit_status_list VALUES (0, unhex('01' || hex(zeroblob(32767))));
