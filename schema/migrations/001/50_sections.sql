-- The sections that a report lays an action's metrics out in. They repeat in every launch, so both a
-- section and a list of sections are stored once.

CREATE TABLE _sections (
  section_id  INTEGER PRIMARY KEY,
  digest      BLOB NOT NULL UNIQUE,
  identifier  TEXT NOT NULL,
  title       TEXT NOT NULL,
  description TEXT NOT NULL,
  sort_order  INTEGER NOT NULL,
  blob_id     INTEGER NOT NULL REFERENCES _blobs  -- the whole definition, charts included
);

CREATE TABLE _section_metrics (
  section_id  INTEGER NOT NULL REFERENCES _sections ON DELETE CASCADE,
  position    INTEGER NOT NULL,
  part        TEXT NOT NULL,  -- 'header', 'body' or 'other'
  heading     TEXT NOT NULL,  -- of the table or chart in the body
  name        TEXT NOT NULL,
  label       TEXT NOT NULL,
  description TEXT NOT NULL,
  PRIMARY KEY (section_id, position)
) WITHOUT ROWID;

CREATE TABLE _section_sets (
  section_set_id INTEGER PRIMARY KEY,
  digest         BLOB NOT NULL UNIQUE
);

CREATE TABLE _section_set_members (
  section_set_id INTEGER NOT NULL REFERENCES _section_sets ON DELETE CASCADE,
  position       INTEGER NOT NULL,
  section_id     INTEGER NOT NULL REFERENCES _sections,
  PRIMARY KEY (section_set_id, position)
) WITHOUT ROWID;
