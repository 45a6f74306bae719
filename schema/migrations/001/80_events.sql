-- Things that happened at a time: NVTX ranges and marks, memory copies, and a program's own measurements.

CREATE TABLE _event_names (
  event_name_id INTEGER PRIMARY KEY,
  namespace     TEXT NOT NULL,
  name          TEXT NOT NULL,
  kind          TEXT NOT NULL,
  UNIQUE (namespace, name, kind)
);

CREATE TABLE _events (
  report_id     INTEGER NOT NULL REFERENCES _reports ON DELETE CASCADE,
  idx           INTEGER NOT NULL,
  event_name_id INTEGER NOT NULL REFERENCES _event_names,
  start_ns      INTEGER,
  duration_ns   INTEGER,
  value_type    INTEGER NOT NULL,  -- 0 none, 1 uint64 (as its bit pattern), 2 int64, 3 double (NULL for NaN)
  value,
  process_id    INTEGER REFERENCES _processes,
  thread_id     INTEGER,
  depth         INTEGER,
  namespace_id  INTEGER,
  frame         INTEGER,
  payload       TEXT,
  PRIMARY KEY (report_id, idx)
) WITHOUT ROWID;

-- Event tracing stores a frame's events one after the other, so finding a collection needs no index on them.
CREATE TABLE _frames (
  report_id   INTEGER NOT NULL REFERENCES _reports ON DELETE CASCADE,
  frame       INTEGER NOT NULL,
  start_ns    INTEGER NOT NULL,
  first_idx   INTEGER NOT NULL,
  event_count INTEGER NOT NULL,
  PRIMARY KEY (report_id, frame)
) WITHOUT ROWID;

CREATE TABLE _thread_names (
  report_id INTEGER NOT NULL REFERENCES _reports ON DELETE CASCADE,
  pid       INTEGER NOT NULL,
  thread_id INTEGER NOT NULL,
  name      TEXT NOT NULL,
  PRIMARY KEY (report_id, pid, thread_id)
) WITHOUT ROWID;

CREATE TABLE _category_names (
  report_id INTEGER NOT NULL REFERENCES _reports ON DELETE CASCADE,
  pid       INTEGER NOT NULL,
  namespace TEXT NOT NULL,
  category  INTEGER NOT NULL,
  name      TEXT NOT NULL,
  PRIMARY KEY (report_id, pid, namespace, category)
) WITHOUT ROWID;

-- NVTX payload schemas and enums. Their NVTX ids are the program's own, and refer to no row.
CREATE TABLE _payload_schemas (
  schema_id  INTEGER PRIMARY KEY,
  report_id  INTEGER NOT NULL REFERENCES _reports ON DELETE CASCADE,
  pid        INTEGER NOT NULL,
  namespace  TEXT NOT NULL,
  nvtx_id    INTEGER NOT NULL,
  name       TEXT,
  type       INTEGER NOT NULL,  -- payload::SchemaType, or 0 for an enum
  flags      INTEGER,
  size       INTEGER,
  pack_align INTEGER
);
CREATE INDEX _payload_schemas_by_report ON _payload_schemas (report_id);

CREATE TABLE _payload_entries (
  schema_id   INTEGER NOT NULL REFERENCES _payload_schemas ON DELETE CASCADE,
  idx         INTEGER NOT NULL,
  name        TEXT,
  description TEXT,
  nvtx_type   INTEGER NOT NULL,
  type_name   TEXT,
  flags       INTEGER NOT NULL,
  detail      INTEGER NOT NULL,
  byte_offset INTEGER,
  size        INTEGER,
  PRIMARY KEY (schema_id, idx)
) WITHOUT ROWID;

CREATE TABLE _payload_enum_values (
  schema_id INTEGER NOT NULL REFERENCES _payload_schemas ON DELETE CASCADE,
  idx       INTEGER NOT NULL,
  name      TEXT NOT NULL,
  value     INTEGER NOT NULL,  -- a bit pattern
  is_flag   INTEGER NOT NULL,
  PRIMARY KEY (schema_id, idx)
) WITHOUT ROWID;
