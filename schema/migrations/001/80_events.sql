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
